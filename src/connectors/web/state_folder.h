#pragma once

#include <nlohmann/json_fwd.hpp>

#include "connectors/storage/storage.h"
#include "engine/request.h"

namespace wharf::web {

/// What is kept about one target that cannot keep it itself, in a folder of its own under
/// `--state`. A dry run changes nothing there.
class StateFolder {
 public:
  /// `identity` is the same for all runs to the target, and free of credentials.
  StateFolder(const std::string& identity, const ExportRequest& request);
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  /// Waits for other runs to the target, and keeps them waiting from then on. Writing needs it.
  void Lock();

  /// Of the files whose names start with `prefix`.
  std::vector<std::string> Names(std::string_view prefix) const;
  /// Null if there is no such file. Throws for one that is damaged or of a later format.
  nlohmann::json Read(const std::string& name) const;
  /// `record` is an object. It appears whole, and outlasts a power cut.
  void Write(const std::string& name, nlohmann::json record) const;
  void Remove(const std::string& name) const;
  Location PlaceOf(const std::string& name) const { return {folder_.storage, folder_.path + name}; }

 private:
  const ExportRequest& request_;
  Location folder_;
  std::unique_ptr<Claim> lock_;
};

}  // namespace wharf::web
