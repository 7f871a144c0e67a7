#pragma once

#include <map>
#include <optional>

#include "connectors/storage/storage.h"

namespace wharf::hive {

/// The folders that a server names, as this machine reaches them.
class Folders {
 public:
  /// Other folders in the same bucket are then reached with the settings of this one.
  void Know(const Location& folder);

  /// Nothing for a scheme that Wharf does not have. Contacts nobody.
  std::optional<Location> Find(const std::string& location);
  /// The same, but nothing too unless the folder can be seen from here. In a store, where an empty
  /// one does not exist, it is enough that the store answers.
  std::optional<Location> Reach(const std::string& location);

 private:
  std::map<std::string, std::shared_ptr<Storage>> by_root_;
};

/// The folder that an option names. Throws `Code::kUsage` for a URL that is not a store's.
Location LocateFolder(std::string_view option, const std::string& given);

/// A folder that the user named, as a server takes it.
std::string AsServerLocation(const Location& folder);

}  // namespace wharf::hive
