#include "catalog/rights.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "catalog/accounts.h"

namespace wharf {
namespace {

constexpr auto kRightNames = std::to_array<std::string_view>(
    {"view", "download", "run", "edit", "use", "connect", "administer"});

}  // namespace

std::string_view RightName(Right right) { return kRightNames.at(std::to_underlying(right)); }

Right RightNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kRightNames, name);
  if (found == kRightNames.end())
    throw Error(Code::kUsage, "{} is not a right", Quoted(name))
        .Hint("the rights are view, download, run, edit, use and connect");
  return static_cast<Right>(found - kRightNames.begin());
}

Caller::Caller(Catalog& catalog, int64_t user) : id_(user), is_admin_(user == 0) {
  if (user == 0) return;
  name_ = TextOf(catalog.Row("SELECT name FROM users WHERE id = ?", {user}), "name");
  if (name_.empty())
    throw Error(Code::kForbidden, "its owner has been removed")
        .Hint("save it again, to become its owner");
  for (const Json& grant : GrantsOf(catalog, user)) {
    grants_.emplace_back(RightNamed(TextOf(grant, "right")), TextOf(grant, "on"));
    is_admin_ |= grants_.back().first == Right::kAdminister;
  }
}

bool Caller::May(Right right, const std::string& path) const {
  return is_admin_ || std::ranges::any_of(grants_, [&](const auto& grant) {
           return (grant.first == right || right == Right::kView) &&
                  IsAtOrBelow(path, grant.second);
         });
}

void Caller::Require(Right right, const std::string& path) const {
  if (!May(right, path))
    throw Error(Code::kForbidden, "{} lacks the right to {} on {}", name_, RightName(right), path);
}

void Caller::RequireAdmin() const {
  if (!is_admin_) throw Error(Code::kForbidden, "only an admin may do that");
}

Object Caller::Load(Catalog& catalog, int64_t id, Right right) const {
  Object object = LoadObject(catalog, id);
  if (!May(Right::kView, object.path)) throw Error(Code::kNotFound, "object {} does not exist", id);
  Require(right, object.path);
  return object;
}

Json Caller::VisibleFolders() const {
  if (May(Right::kView, "/")) return nullptr;
  Json folders = Json::array();
  for (const auto& [right, path] : grants_) folders.push_back(path);
  return folders;
}

std::string VisibleSql(std::string_view path, std::string_view parameter) {
  return fmt::format("({0} IS NULL OR EXISTS (SELECT 1 FROM json_each({0}) seen WHERE {1}))",
                     parameter, AtOrBelowSql(path, "seen.value"));
}

}  // namespace wharf
