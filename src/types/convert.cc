#include "types/convert.h"

#include <simdutf.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "types/convert_kernels.h"
#include "types/json_members.h"
#include "types/json_text.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

constexpr Problem kNotAString{"is not a string of base64", ""};

bool IsText(Kind kind) { return kind >= Kind::kString && kind <= Kind::kUntyped; }

Column DecodeUtf8(const Column& bytes, Findings& findings) {
  return KeepValid(bytes, FieldType::Of(Kind::kString), findings, [&](size_t row) {
    return simdutf::validate_utf8(bytes.Text(row).data(), bytes.Length(row)) ? nullptr : &kNotUtf8;
  });
}

/// Text from a file is bytes in hexadecimal if it starts with \x, as `Render` writes them. Any
/// other string of JSON is base64.
Column ParseBinary(const Column& text, const FieldType& to, Findings& findings) {
  if (text.type.kind != Kind::kUntyped) return text.As(to);
  return MapText(text, to, findings, [&](size_t row, Buffer& out) -> const Problem* {
    const std::string_view value = text.Text(row);
    if (value.starts_with("\\x") && value.size() % 2 == 0 &&
        std::ranges::all_of(value.substr(2), [](char c) { return HexValue(c) >= 0; })) {
      for (size_t i = 2; i < value.size(); i += 2) {
        out.Append(static_cast<char>(HexValue(value[i]) * 16 + HexValue(value[i + 1])));
      }
    } else if (text.type.notation == Notation::kJson) {
      return IsJsonString(text, row) ? DecodeBase64(value, out) : &kNotAString;
    } else {
      out.Append(value);
    }
    return nullptr;
  });
}

Column ParseUuids(const Column& text, const FieldType& to, Findings& findings) {
  return MapText(text, to, findings, [&](size_t row, Buffer& out) -> const Problem* {
    std::string_view value = text.Text(row);
    if (text.type.kind == Kind::kBinary && value.size() == 16) {
      out.EndAt(WriteUuid(out.Room(kUuidLength), value.data()));
      return nullptr;
    }
    value = Trim(value);
    if (value.starts_with('{') && value.ends_with('}')) value = value.substr(1, value.size() - 2);
    const bool hyphens = value.size() == kUuidLength;
    if (!hyphens && value.size() != 32) return Unparsed(text, row, kNotAUuid);
    char* at = out.Room(kUuidLength);
    const char* from = value.data();
    for (size_t i = 0; i < kUuidLength; ++i) {
      if (i == 8 || i == 13 || i == 18 || i == 23) {
        if (hyphens && *from++ != '-') return &kNotAUuid;
        *at++ = '-';
      } else {
        if (HexValue(*from) < 0) return &kNotAUuid;
        *at++ = LowerAscii(*from++);
      }
    }
    out.EndAt(at);
    return nullptr;
  });
}

/// Takes currencies off, and gives JSON's own numbers the decimal mark of the strings beside them.
Column RespellNumbers(const Column& text, const Spelling& spelling) {
  const char mark = spelling.numbers.decimal_mark;
  const bool moves_mark = text.type.notation == Notation::kJson && mark != '.';
  if (spelling.currencies == nullptr && !moves_mark) return text;
  FieldType plain = text.type;
  plain.notation = Notation::kPlain;
  Findings none;
  return MapText(text, plain, none, [&](size_t row, Buffer& out) {
    const std::string_view value = text.Text(row);
    if (moves_mark && !IsJsonString(text, row)) {
      out.EndAt(std::ranges::replace_copy(value, out.Room(value.size()), '.', mark).out);
    } else if (spelling.currencies == nullptr || !spelling.currencies->AppendNumber(value, out)) {
      out.Append(value);
    }
    return nullptr;
  });
}

Column ParseJson(const Column& text, const FieldType& to, Findings& findings) {
  if (text.type.notation == Notation::kJson) return WriteOutJson(text, to, findings);
  JsonCursor cursor(SIZE_MAX);
  return KeepValid(text, to, findings, [&](size_t row) {
    return IsJson(text.Text(row), cursor) ? nullptr : Unparsed(text, row, kNotJson);
  });
}

Column ParseText(const Column& text, const FieldType& to, const ConvertOptions& options,
                 Findings& findings) {
  if (to.IsNumber())
    return ParseNumbers(RespellNumbers(text, options.spelling), to, options, findings);
  switch (to.kind) {
    case Kind::kBoolean:
      return ParseBooleans(text, findings);
    case Kind::kString:
      return text.type.notation == Notation::kJson ? WriteOutJson(text, to, findings) : text.As(to);
    case Kind::kBinary:
      return ParseBinary(text, to, findings);
    case Kind::kUuid:
      return ParseUuids(text, to, findings);
    case Kind::kJson:
      return ParseJson(text, to, findings);
    default:
      return ParseTimes(text, to, options, findings);
  }
}

/// The options for child `index` of `to`. One with no spelling of its own has its parent's.
ConvertOptions OptionsForChild(const ConvertOptions& options, const FieldType& to, size_t index) {
  const std::vector<Spelling>& members = options.spelling.members;
  auto member = members.end();
  if (to.kind == Kind::kStruct) {
    member = std::ranges::find(members, to.children[index].name, &Spelling::member_name);
  } else if (index + 1 == to.children.size()) {
    member = members.begin();
  }
  if (member != members.end()) return {options.round, options.time_zone, *member};
  const Spelling& own = options.spelling;
  return {options.round,
          options.time_zone,
          {own.numbers, own.date_order, own.date_pattern, own.currencies}};
}

/// The index in `from` of the child that becomes child `index` of `to`, or its count of children.
size_t MatchingChild(const FieldType& from, const FieldType& to, size_t index) {
  if (to.kind != Kind::kStruct) return index;
  const std::string& name = to.children[index].name;
  if (index < from.children.size() && from.children[index].name == name) return index;
  return std::ranges::find(from.children, name, &Field::name) - from.children.begin();
}

Column ConvertNested(const Column& column, const FieldType& to, const ConvertOptions& options,
                     Findings& findings) {
  Column converted = column.As(to);
  converted.children.clear();
  for (size_t i = 0; i < to.children.size(); ++i) {
    const size_t match = MatchingChild(column.type, to, i);
    if (match == column.children.size()) {
      converted.children.push_back(Column::AllNull(to.children[i].type, column.size));
      continue;
    }
    Findings of_child;
    Column child = Convert(column.children[match], to.children[i].type,
                           OptionsForChild(options, to, i), of_child);
    const size_t known = findings.invalid.size();
    BlameParents(converted, of_child, findings);
    if (findings.invalid.size() > known) {
      uint8_t* nulls = converted.CopyNulls();
      for (const Finding& finding : std::span(findings.invalid).subspan(known))
        nulls[finding.row] = 1;
    }
    converted.children.push_back(std::move(child));
  }
  return converted;
}

}  // namespace

void BlameParents(const Column& parent, const Findings& of_child, Findings& findings) {
  findings.cut_times += of_child.cut_times;
  if (of_child.invalid.empty()) return;
  std::vector<const Problem*> problems(std::ranges::max(of_child.invalid, {}, &Finding::row).row +
                                       1);
  for (const Finding& finding : of_child.invalid) problems[finding.row] = finding.problem;
  const bool aligned = parent.type.kind == Kind::kStruct;
  CheckEach(parent, findings, [&](size_t row) -> const Problem* {
    const size_t end = std::min<size_t>(aligned ? row + 1 : parent.ends[row], problems.size());
    for (size_t element = aligned ? row : parent.begins[row]; element < end; ++element) {
      if (problems[element] != nullptr) return problems[element];
    }
    return nullptr;
  });
}

const Problem* Unparsed(const Column& text, size_t row, const Problem& problem) {
  if (text.type.kind != Kind::kUntyped || !Trim(text.Text(row)).empty()) return &problem;
  return text.Length(row) > 0 || text.type.empty_is_missing ? &kMissing : &kEmptyText;
}

bool CanConvert(const FieldType& from, const FieldType& to) {
  if (from.kind == Kind::kNull || to.kind == Kind::kString || to.kind == Kind::kJson) return true;
  if (to.IsNested() && IsText(from.kind))
    return from.kind != Kind::kBinary && from.kind != Kind::kUuid;
  if (from.IsNested() || to.IsNested()) {
    if (from.kind != to.kind) return false;
    size_t matched = 0;
    for (size_t i = 0; i < to.children.size(); ++i) {
      const size_t match = MatchingChild(from, to, i);
      if (match == from.children.size()) continue;
      if (!CanConvert(from.children[match].type, to.children[i].type)) return false;
      ++matched;
    }
    return matched == from.children.size();
  }
  if (IsText(from.kind)) return to.kind != Kind::kNull;
  const auto is_numeric = [](const FieldType& type) {
    return type.IsNumber() || type.kind == Kind::kBoolean;
  };
  return from.kind == to.kind || (is_numeric(from) && is_numeric(to)) ||
         (from.IsDate() && to.IsDate());
}

Column Convert(const Column& column, const FieldType& to, const ConvertOptions& options,
               Findings& findings) {
  const FieldType& from = column.type;
  if (from.kind == Kind::kNull) return Column::AllNull(to, column.size);
  if (!CanConvert(from, to)) {
    throw Error(Code::kSchemaMismatch, "{} cannot become {}", from.Name(), to.Name());
  }
  if (IsText(from.kind)) {
    if (from.kind == to.kind) return column;
    if (to.IsNested()) return ConvertNested(SplitJson(column, to, findings), to, options, findings);
    if (from.kind == Kind::kBinary && to.kind != Kind::kUuid) {
      return ParseText(DecodeUtf8(column, findings), to, options, findings);
    }
    return ParseText(column, to, options, findings);
  }
  if (IsText(to.kind)) {
    const Column checked = Convert(column, from, options, findings);
    return (to.kind == Kind::kJson ? RenderJson(checked) : Render(checked)).As(to);
  }
  if (from.IsNested()) return ConvertNested(column, to, options, findings);
  if (to.IsNumber()) return ConvertNumbers(column, to, options, findings);
  if (to.kind != Kind::kBoolean) return ConvertTimes(column, to, options, findings);
  if (from.kind == Kind::kBoolean) return column;
  const Column integers = ConvertNumbers(column, FieldType::Integer(), {}, findings);
  return MapValues<uint8_t>(integers, to, findings, [&](size_t row, uint8_t& out) {
    const int64_t value = integers.Values<int64_t>()[row];
    out = static_cast<uint8_t>(value);
    return value == 0 || value == 1 ? nullptr : &kNotABoolean;
  });
}

}  // namespace wharf
