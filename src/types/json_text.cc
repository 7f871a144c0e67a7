#include "types/json_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

void AppendBase64(std::string_view bytes, Buffer& out) {
  char* at = out.Room(simdutf::base64_length_from_binary(bytes.size()) + 2);
  *at++ = '"';
  at += simdutf::binary_to_base64(bytes.data(), bytes.size(), at);
  *at++ = '"';
  out.EndAt(at);
}

std::string_view JsonAt(const Column& json, size_t row) {
  return json.IsNull(row) ? "null" : json.Text(row);
}

template <typename Append>
Column BuildJson(const Column& column, Append append) {
  Findings none;
  return MapText(column, FieldType::Of(Kind::kJson), none, [&](size_t row, Buffer& out) {
    append(row, out);
    return nullptr;
  });
}

Column RenderStructs(const Column& column) {
  std::vector<Buffer> names(column.children.size());
  std::vector<Column> members;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) names[i].Append(',');
    AppendJsonString(column.type.children[i].name, names[i]);
    names[i].Append(':');
    members.push_back(RenderJson(column.children[i]));
  }
  return BuildJson(column, [&](size_t row, Buffer& out) {
    out.Append('{');
    for (size_t i = 0; i < members.size(); ++i) {
      out.Append(names[i].view());
      out.Append(JsonAt(members[i], row));
    }
    out.Append('}');
  });
}

Column RenderCollections(const Column& column) {
  const bool is_map = column.type.kind == Kind::kMap;
  const std::vector<uint32_t> used = column.ElementsInUse();
  const Column keys = is_map ? RenderJson(column.children.front().Take(used)) : Column();
  const Column elements = RenderJson(column.children.back().Take(used));
  size_t element = 0;
  return BuildJson(column, [&](size_t row, Buffer& out) {
    out.Append(is_map ? '{' : '[');
    for (size_t i = 0; i < column.Length(row); ++i, ++element) {
      if (i > 0) out.Append(',');
      if (is_map) {
        const std::string_view key = JsonAt(keys, element);
        key.starts_with('"') ? out.Append(key) : AppendJsonString(key, out);
        out.Append(':');
      }
      out.Append(JsonAt(elements, element));
    }
    out.Append(is_map ? '}' : ']');
  });
}

}  // namespace

Column RenderJson(const Column& column) {
  switch (column.type.kind) {
    case Kind::kJson:
      return column;
    case Kind::kStruct:
      return RenderStructs(column);
    case Kind::kList:
    case Kind::kMap:
      return RenderCollections(column);
    case Kind::kBinary:
      return BuildJson(column,
                       [&](size_t row, Buffer& out) { AppendBase64(column.Text(row), out); });
    default:
      break;
  }
  const Column text = Render(column);
  const bool is_boolean = column.type.kind == Kind::kBoolean;
  const bool is_number = column.type.IsNumber();
  return BuildJson(text, [&](size_t row, Buffer& out) {
    const std::string_view value = text.Text(row);
    is_boolean || (is_number && IsDigit(value.back())) ? out.Append(value)
                                                       : AppendJsonString(value, out);
  });
}

void AppendJsonString(std::string_view text, Buffer& out) {
  char* at = out.Room(6 * text.size() + 2);
  *at++ = '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') {
      *at++ = '\\';
      *at++ = c == '\n' ? 'n' : c;
    } else if (static_cast<unsigned char>(c) < ' ') {
      at = std::ranges::copy(fmt::format("\\u{:04x}", static_cast<int>(c)), at).out;
    } else {
      *at++ = c;
    }
  }
  *at++ = '"';
  out.EndAt(at);
}

bool IsJson(std::string_view text) { return nlohmann::json::accept(text); }

}  // namespace wharf
