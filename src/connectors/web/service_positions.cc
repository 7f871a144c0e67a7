#include "connectors/web/service_positions.h"

#include <nlohmann/json.hpp>

#include "types/row_hash.h"

namespace wharf::web {
namespace {

constexpr std::string_view kPrefix = "position-";

std::string FileOf(const std::string& name) {
  return fmt::format("{}{:016x}", kPrefix, HashText(name));
}

}  // namespace

void ServicePositions::Attach(std::string table, std::string id) {
  table_ = std::move(table);
  id_ = std::move(id);
  has_rows_ = !id_.empty();
}

void ServicePositions::Publish(const Changes& changes, const std::string& id) const {
  for (const auto& [name, text] : changes)
    text.empty()
        ? folder_.Remove(FileOf(name))
        : folder_.Write(FileOf(name), {{"name", name}, {"target", id}, {"position", text}});
}

std::optional<std::string> ServicePositions::Claim(const std::string& name) {
  folder_.Lock();
  name_ = name;
  if (const auto expected = expected_.find(name); expected != expected_.end())
    return expected->second.empty() ? std::nullopt : std::optional(expected->second);
  const nlohmann::json record = folder_.Read(FileOf(name));
  if (record.is_null()) return std::nullopt;
  // A target that is there under another id may hold anything, so it has no position.
  if (!id_.empty() && record.at("target") != id_) return std::nullopt;
  return record.at("position").get<std::string>();
}

uint64_t ServicePositions::Count(const Census& census) { return has_rows_ ? census.rows : 0; }

void ServicePositions::Void(const std::function<bool(const std::string&)>& is_void) {
  for (const auto& [name, text] : List()) {
    if (is_void(text)) changes_[name] = "";
  }
}

std::map<std::string, std::string> ServicePositions::List() {
  std::map<std::string, std::string> positions;
  for (const std::string& file : folder_.Names(kPrefix)) {
    if (const nlohmann::json record = folder_.Read(file); !record.is_null())
      positions[record.at("name")] = record.at("position");
  }
  return positions;
}

void ServicePositions::Forget(std::span<const std::string> names) {
  folder_.Lock();
  for (const std::string& name : names) folder_.Remove(FileOf(name));
}

}  // namespace wharf::web
