#include "formats/xml/record_path.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf::xml {

RecordPath::RecordPath(const std::string& path) : given_(path) {
  const std::string full = path.empty() ? "/*/*" : path == "." || path == "/" ? "/*" : path;
  steps_ = Split(full, '/');
  std::erase_if(steps_, [](const std::string& step) { return step.empty() || step == "."; });
  is_anchored_ = full.starts_with('/') && !full.starts_with("//");
}

bool RecordPath::IsAtRecord() const {
  if (open_.size() < steps_.size() || (is_anchored_ && open_.size() != steps_.size())) return false;
  return std::ranges::equal(steps_, std::span(open_).last(steps_.size()),
                            [](const std::string& step, const Element& element) {
                              return step == "*" || step == element.local ||
                                     step == element.prefix + ":" + element.local;
                            });
}

bool RecordPath::Enter(const Name& name) {
  constexpr size_t kMostSeen = 12;
  open_.push_back({std::string(name.local), std::string(name.prefix)});
  if (IsAtRecord()) {
    open_.pop_back();
    is_found_ = true;
    return true;
  }
  if (is_found_ || seen_.size() == kMostSeen) return false;
  std::string path;
  for (const Element& element : open_) path += "/" + element.local;
  if (!std::ranges::contains(seen_, path)) seen_.push_back(path);
  return false;
}

void RecordPath::RequireFound(const std::string& source) const {
  if (is_found_ || given_.empty()) return;
  throw Error(Code::kNotFound, "has no element at the --record-path {}", Quoted(given_))
      .At({source})
      .Hint("it has " + QuotedList(seen_));
}

}  // namespace wharf::xml
