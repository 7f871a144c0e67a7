#include "connectors/web/state_folder.h"

#include <nlohmann/json.hpp>

#include "base/secrets.h"
#include "base/settings.h"
#include "connectors/files/location.h"
#include "connectors/storage/folder_lock.h"
#include "connectors/storage/whole_files.h"
#include "types/row_hash.h"

namespace wharf::web {
namespace {

constexpr int kFormat = 1;

}  // namespace

StateFolder::StateFolder(const std::string& identity, const ExportRequest& request)
    : request_(request),
      folder_(Locate(request.state.empty() ? (HomeFolder() / "state").string()
                                           : ExpandPlaceholders(request.state))) {
  // Stored state is found by this name, so how it is made must never change.
  folder_.path =
      fmt::format("{}{}-{:016x}/", AsFolder(folder_.path), SchemeOf(identity), HashText(identity));
}

StateFolder::~StateFolder() {
  if (lock_ == nullptr) return;
  lock_.reset();
  folder_.storage->RemoveIfEmpty(folder_.path);
}

void StateFolder::Lock() {
  if (lock_ == nullptr && !request_.dry_run) lock_ = LockFolder(folder_, request_.lock_timeout);
}

std::vector<std::string> StateFolder::Names(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const Entry& entry : folder_.storage->List(folder_.path)) {
    if (entry.name.starts_with(prefix)) names.push_back(entry.name);
  }
  return names;
}

nlohmann::json StateFolder::Read(const std::string& name) const {
  const std::optional<std::string> text = ReadText(*folder_.storage, folder_.path + name);
  if (!text) return nullptr;
  nlohmann::json record = nlohmann::json::parse(*text, nullptr, false);
  if (record.is_object() && record["format"] == kFormat) return record;
  throw Error(Code::kRefused, "is damaged, or was written by a later Wharf")
      .At({folder_.path + name});
}

void StateFolder::Write(const std::string& name, nlohmann::json record) const {
  if (lock_ == nullptr) return;
  lock_->Confirm();
  record["format"] = kFormat;
  WriteText(*folder_.storage, folder_.path + name, record.dump(), {.replace = true});
}

void StateFolder::Remove(const std::string& name) const {
  if (lock_ == nullptr) return;
  folder_.storage->Remove(folder_.path + name);
  folder_.storage->Sync(std::array{folder_.path});
}

}  // namespace wharf::web
