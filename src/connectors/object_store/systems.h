#pragma once

// What is particular to S3, Google Cloud Storage, Azure and HDFS.

#include <arrow/result.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "connectors/object_store/store_url.h"

namespace arrow::fs {
class FileSystem;
}

namespace wharf::store {

struct System {
  /// What stands before a path in messages, such as "s3://bucket/".
  std::string origin;
  /// What stands before it for Arrow.
  std::string root;
  /// What no message may show.
  std::vector<std::string> secrets;
  /// An object appears only once its stream is closed, and a stream can be aborted instead.
  bool uploads_atomically = false;
  /// A file needs its folder to have been made.
  bool has_folders = false;
  /// The largest file that the system moves by itself.
  uint64_t largest_move = UINT64_MAX;
  /// May wait for the network.
  std::function<arrow::Result<std::shared_ptr<arrow::fs::FileSystem>>()> connect;
};

/// Contacts nobody. Throws for a URL or credentials that cannot work.
System SystemAt(const StoreUrl& url);

}  // namespace wharf::store
