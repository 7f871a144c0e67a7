#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "types/convert_kernels.h"
#include "types/json_members.h"
#include "types/json_text.h"
#include "types/kernel.h"

namespace wharf {
namespace {

constexpr Problem kRepeatsKey{"has an object with the same key twice", ""};
constexpr Problem kUnknownMember{"has a member that the type lacks", "add the member to the type"};
constexpr Problem kNotBase64{"is not base64", ""};

template <typename Test>
bool AnyRow(const Column& column, Test test) {
  for (size_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row) && test(row)) return true;
  }
  return false;
}

Column SplitStructs(const Column& text, const FieldType& to, Findings& findings) {
  JsonMembers members(text.Values<char>(), SIZE_MAX);
  Column structs = SplitObjects(text, members, findings);
  std::unordered_map<std::string_view, const JsonCells*> left;
  for (const JsonMembers::Member& member : members.members()) left[member.name] = &member.values;
  for (const Field& field : to.children) {
    const auto found = left.extract(field.name);
    if (found.empty()) continue;
    structs.type.children.push_back({field.name, text.type});
    structs.children.push_back(found.mapped()->Spread(text, text.size));
  }
  if (left.empty()) return structs;
  std::vector<bool> has_unknown(text.size);
  for (const auto& [name, values] : left) {
    for (const JsonCells::Cell& cell : values->cells()) has_unknown[cell.row] = true;
  }
  return KeepValid(structs, structs.type, findings,
                   [&](size_t row) { return has_unknown[row] ? &kUnknownMember : nullptr; });
}

}  // namespace

Column ReadAsJson(const Column& text, Findings& findings) {
  const Notation notation = text.type.notation;
  if (notation == Notation::kLoose ||
      (notation == Notation::kJson &&
       !AnyRow(text, [&](size_t row) { return IsJsonString(text, row); }))) {
    return text;
  }
  Column whole = text.As({.kind = Kind::kUntyped, .notation = Notation::kJson});
  JsonCursor cursor(kMaxNesting);
  JsonCells values;
  // Copied, because what follows a value must show whether it is a string.
  Buffer bytes;
  CheckEach(text, findings, [&](size_t row) -> const Problem* {
    const size_t begin = bytes.size();
    bytes.Append(text.Text(row));
    bytes.Append(' ');
    cursor.Start(bytes.view().substr(begin));
    JsonToken value;
    if (!cursor.ReadValue(value) || !cursor.AtEnd() || cursor.oddities().has_half_character) {
      const Problem* problem = Unparsed(text, row, kNotJson);
      return problem == &kMissing ? nullptr : problem;
    }
    if (cursor.oddities().repeated_key) return &kRepeatsKey;
    values.Add(row, value, bytes.data());
    return nullptr;
  });
  whole.values = whole.Own(std::move(bytes));
  return values.Spread(whole, text.size);
}

Column SplitJson(const Column& text, const FieldType& to, Findings& findings) {
  const Column json = ReadAsJson(text, findings);
  return to.kind == Kind::kStruct ? SplitStructs(json, to, findings)
                                  : SplitCollections(json, to.kind, findings);
}

Column WriteOutJson(const Column& text, const FieldType& to, Findings& findings) {
  const bool quotes_strings = to.kind == Kind::kJson && text.type.notation == Notation::kJson;
  const auto changes = [&](size_t row) {
    if (OpeningOf(text, row) != '\0') return true;
    return quotes_strings && (IsJsonString(text, row) || IsLetter(text.Text(row).back()));
  };
  if (!AnyRow(text, changes)) return text.As(to);
  return MapText(text, to, findings, [&](size_t row, Buffer& out) {
    if (!changes(row)) {
      out.Append(text.Text(row));
    } else if (IsJsonString(text, row)) {
      AppendPaddedJsonString(text.Text(row), out);
    } else {
      AppendCompactJson(text.Text(row), out);
    }
    return nullptr;
  });
}

const Problem* DecodeBase64(std::string_view text, Buffer& out) {
  char* const at = out.Room(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
  const simdutf::result decoded = simdutf::base64_to_binary(
      text.data(), text.size(), at, simdutf::base64_default, simdutf::strict);
  if (decoded.error != simdutf::SUCCESS) return &kNotBase64;
  out.EndAt(at + decoded.count);
  return nullptr;
}

}  // namespace wharf
