#include "connectors/hive/steps.h"

#include "base/error.h"
#include "base/strings.h"

namespace wharf::hive {

Steps Steps::Parse(const std::vector<std::string>& lines) {
  Steps steps;
  for (const std::string& line : lines) {
    const std::string verb = line.substr(0, line.find(' '));
    const std::string name = line.substr(std::min(verb.size() + 1, line.size()));
    if (verb == "draft" && name.starts_with(kDraftPrefix)) {
      steps.draft = name;
    } else if (verb == "retire" && name.starts_with(kRetiredPrefix)) {
      steps.retired = name;
    } else if (verb == "add" || verb == "drop" || verb == "change") {
      (verb == "add"    ? steps.added
       : verb == "drop" ? steps.dropped
                        : steps.changed)
          .push_back(name);
    } else {
      throw Error(Code::kRefused, "an earlier export cannot be completed: its step {} is not known",
                  Quoted(line));
    }
  }
  return steps;
}

std::vector<std::string> Steps::ToLines() const {
  std::vector<std::string> lines;
  if (!draft.empty()) lines.push_back("draft " + draft);
  if (!retired.empty()) lines.push_back("retire " + retired);
  for (const std::string& name : added) lines.push_back("add " + name);
  for (const std::string& name : dropped) lines.push_back("drop " + name);
  for (const std::string& name : changed) lines.push_back("change " + name);
  return lines;
}

}  // namespace wharf::hive
