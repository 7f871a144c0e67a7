#include "cli/verbs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/strings.h"
#include "base/terminal_text.h"

namespace wharf::cli {
namespace {

std::string CellOf(const Json& value) {
  if (!value.is_structured())
    return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : ToText(value);
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(CellOf(part));
  return Join(parts, value.is_array() ? ", " : " ");
}

}  // namespace

void Print(std::string_view text) { File::Inherited(STDOUT_FILENO, "standard output").Write(text); }

int PrintItems(const Json& given, const Json& items, std::initializer_list<const char*> columns) {
  Lines lines(1);
  for (const char* column : columns) lines.back().push_back(ReplaceAll(column, "_", " "));
  for (const Json& item : items) {
    lines.emplace_back();
    for (const char* column : columns) lines.back().push_back(CellOf(MemberOf(item, column)));
  }
  Print(FlagOf(given, "json") ? ToText({{"items", items}}) + "\n"
        : items.empty()       ? "There are none.\n"
                              : Aligned(lines, 200));
  return 0;
}

}  // namespace wharf::cli
