#include "types/names.h"

#include <unordered_set>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {

void MakeNamesUnique(Schema& schema, const std::string& source) {
  if (schema.size() > kMaxColumns) {
    throw Error(Code::kLimit, "has more than the limit of {} columns", FormatCount(kMaxColumns))
        .At({source});
  }
  std::unordered_set<std::string> taken;
  for (const Field& field : schema) taken.insert(field.name);
  std::unordered_map<std::string, int> uses;
  for (size_t i = 0; i < schema.size(); ++i) {
    std::string& name = schema[i].name;
    if (name.empty()) {
      name = fmt::format("column_{}", i + 1);
      if (taken.insert(name).second) continue;
    } else if (++uses[name] == 1) {
      continue;
    }
    const std::string base = name;
    int& number = uses[base];
    for (number = std::max(number, 2);; ++number) {
      name = fmt::format("{}_{}", base, number);
      if (taken.insert(name).second) break;
    }
  }
}

void NameIndex::Add(const std::string& name) {
  exact_.emplace(name, names_.size());
  folded_.emplace(FoldCase(name), names_.size());
  names_.push_back(name);
}

std::optional<size_t> NameIndex::FindExactly(const std::string& name) const {
  const auto found = exact_.find(name);
  if (found == exact_.end()) return std::nullopt;
  return found->second;
}

std::optional<size_t> NameIndex::Find(const std::string& name) const {
  if (const auto exact = FindExactly(name)) return exact;
  const auto [first, last] = folded_.equal_range(FoldCase(name));
  if (first == last) return std::nullopt;
  if (const auto second = std::next(first); second != last) {
    throw Error(Code::kAmbiguous, "{} could mean the column {} or {}", Quoted(name),
                Quoted(names_[first->second]), Quoted(names_[second->second]))
        .Hint("spell it exactly, with --rename if need be");
  }
  return first->second;
}

}  // namespace wharf
