#pragma once

// Where Tableau's Hyper engine comes from. Its licence is Tableau's own, so Wharf does not include
// it.

#include <string>

namespace wharf::hyper {

/// WHARF_HYPERD, else the one that `Install` has put under WHARF_HOME. Throws if there is none.
std::string FindEngine();

/// Takes the engine out of Tableau's package, which npm fetches unless its file is given, and
/// checks its checksum. Returns where it is now.
std::string Install(const std::string& package);

}  // namespace wharf::hyper
