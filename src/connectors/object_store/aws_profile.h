#pragma once

#include <string>

namespace wharf::store {

/// What the AWS configuration file says of S3 for the profile in use. Either may be empty.
///
/// The SDK takes the credentials from that file, but Arrow decides on the host without it.
struct AwsProfile {
  std::string region;
  std::string endpoint;

  static AwsProfile Read();
};

}  // namespace wharf::store
