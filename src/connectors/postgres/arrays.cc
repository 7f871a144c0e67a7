#include "connectors/postgres/arrays.h"

#include "types/kernel.h"
#include "types/render.h"

namespace wharf::postgres {
namespace {

void AppendQuoted(std::string_view text, Buffer& out) {
  out.Append('"');
  for (const char c : text) {
    if (c == '"' || c == '\\') out.Append('\\');
    out.Append(c);
  }
  out.Append('"');
}

}  // namespace

Column RenderArrays(const Column& lists) {
  const Column elements = lists.children.front().Take(lists.ElementsInUse());
  const bool is_inner = elements.type.kind == Kind::kList;
  const Column texts = is_inner ? RenderArrays(elements) : Render(elements);
  size_t element = 0;
  Findings none;
  return MapText(lists, FieldType::Of(Kind::kString), none, [&](size_t row, Buffer& out) {
    out.Append('{');
    for (size_t i = 0; i < lists.Length(row); ++i, ++element) {
      if (i > 0) out.Append(',');
      if (texts.IsNull(element)) {
        out.Append("NULL");
      } else {
        is_inner ? out.Append(texts.Text(element)) : AppendQuoted(texts.Text(element), out);
      }
    }
    out.Append('}');
    return nullptr;
  });
}

}  // namespace wharf::postgres
