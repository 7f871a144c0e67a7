#include "connectors/files/versioned_tables.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

bool IsNumbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() >= prefix.size() + 7 &&
         std::ranges::all_of(name.substr(prefix.size(), 7), IsDigit) && name[prefix.size()] == '0';
}

std::string_view KindMarkedBy(const Location& folder, const std::string& name) {
  if (IsNumbered(name, "delta_") || IsNumbered(name, "base_") || IsNumbered(name, "delete_delta_"))
    return "a transactional Hive";
  if (name == "_delta_log") return "a Delta Lake";
  if (name == ".hoodie") return "a Hudi";
  const auto is_iceberg = [](const Entry& file) { return file.name.contains(".metadata.json"); };
  if (name == "metadata" &&
      std::ranges::any_of(folder.storage->List(folder.path + "metadata/"), is_iceberg))
    return "an Iceberg";
  return "";
}

}  // namespace

void RefuseVersionedTable(const Location& folder, const Entry& entry) {
  const std::string_view kind = entry.IsFolder() ? KindMarkedBy(folder, entry.name) : "";
  if (kind.empty()) return;
  throw Error(Code::kRefused, "{}{} belongs to {} table, whose files cannot be used as they are",
              folder.path, entry.name, kind)
      .Hint("use a plain copy of the table");
}

std::vector<std::string> EnclosingTables(const Location& folder) {
  std::vector<std::string> tables;
  for (std::string at = folder.storage->Resolve(folder.path); NameOf(at).contains('=');)
    tables.push_back(at = FolderOf(at));
  return tables;
}

void RefusePartOfVersionedTable(const Location& folder) {
  const auto look_for = [&](const std::string& table, const std::string& name) {
    Entry entry = Glimpse(*folder.storage, table + name);
    entry.name = name;
    RefuseVersionedTable({folder.storage, table}, entry);
  };
  std::string top = folder.storage->Resolve(folder.path);
  for (const std::string& table : EnclosingTables(folder)) {
    for (const char* name : {"_delta_log", ".hoodie"}) look_for(table, name);
    top = table;
  }
  if (NameOf(top) == "data" && !FolderOf(top).ends_with("//")) look_for(FolderOf(top), "metadata");
}

Entry Glimpse(Storage& storage, const std::string& path) {
  try {
    return storage.Stat(path);
  } catch (const Error& error) {
    if (error.code() != Code::kIo) throw;
    return {};
  }
}

}  // namespace wharf
