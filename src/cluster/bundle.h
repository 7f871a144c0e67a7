#pragma once

// The program as it is shipped to workers, which have nothing of it installed.

#include <map>
#include <string>

namespace wharf::cluster {

/// By their paths in the bundle: this program, and the libraries that it has loaded, but for the C
/// library. Once a plan is made, those are all that its tasks need.
std::map<std::string, std::string> BundledFiles();

/// In a task: points the libraries to their own files in the bundle.
void UseBundle();

}  // namespace wharf::cluster
