#pragma once

#include <string>

namespace wharf::cluster {

/// The setting that says where the cluster with this label is. A label exists if it is set.
inline std::string MasterSetting(const std::string& label) {
  return "clusters." + label + ".master";
}

}  // namespace wharf::cluster
