// The part of `TextProfile` that follows objects and arrays.

#include <algorithm>

#include "types/convert_kernels.h"
#include "types/json_members.h"
#include "types/text_profile.h"

namespace wharf {
namespace {

using Goal = TextColumnRules::Goal;

/// Past either, the keys of an object are taken for data: a struct has a cell for each member of
/// each row, however few of them a row has.
constexpr size_t kMostMembers = 256;
constexpr size_t kMostDescendants = 2048;

}  // namespace

void TextProfile::AddValues(const Column& text, const TextColumnRules& rules,
                            const PlaceOfRow& place_of) {
  if (rules.goal == Goal::kNothing) return;
  if (rules.goal == Goal::kMembers) {
    Findings ignored;
    const Column json = ReadAsJson(text, ignored);
    if (rules.shape.kind == Kind::kStruct) return AddObjects(json, rules, place_of);
    return AddCollections(json, rules.shape.kind, rules, place_of);
  }
  const uint32_t containers = AddScalars(text, rules, place_of);
  if (containers == 0 || rules.goal != Goal::kType) return;
  seen |= containers | (text.type.notation == Notation::kLoose ? uint32_t{kLoose} : 0);
  if (HasMixedShapes()) return;
  if ((containers & kArray) != 0) return AddCollections(text, Kind::kList, rules, place_of);
  if (!Saw(kManyKeys)) AddObjects(text, rules, place_of);
  if (Saw(kManyKeys)) AddCollections(text, Kind::kMap, rules, place_of);
}

void TextProfile::AddCollections(const Column& text, Kind kind, const TextColumnRules& rules,
                                 const PlaceOfRow& place_of) {
  Findings ignored;
  const Column collections = SplitCollections(text, kind, ignored);
  const bool has_shape = rules.goal == Goal::kMembers;
  std::vector<TextProfile>& values = kind == Kind::kMap && !has_shape ? members : elements;
  values.resize(1);
  values.front().AddValues(
      collections.children.back(), has_shape ? rules.For(rules.shape.children.back().type) : rules,
      [&](size_t element) {
        const std::span ends(collections.ends, collections.size);
        return place_of(std::ranges::upper_bound(ends, element) - ends.begin());
      });
}

void TextProfile::AddObjects(const Column& text, const TextColumnRules& rules,
                             const PlaceOfRow& place_of) {
  const bool has_shape = rules.goal == Goal::kMembers;
  JsonMembers found(text.Values<char>(), has_shape ? SIZE_MAX : kMostMembers);
  Findings ignored;
  SplitObjects(text, found, ignored);
  if (found.IsOverfull()) return TakeKeysAsData();
  for (const auto& [name, values] : found.members()) {
    const auto field = std::ranges::find(rules.shape.children, name, &Field::name);
    if (has_shape && field == rules.shape.children.end()) continue;
    Member(name).AddValues(values.Packed(text), has_shape ? rules.For(field->type) : rules,
                           [&](size_t cell) { return place_of(values.cells()[cell].row); });
  }
  BoundMembers();
}

TextProfile& TextProfile::Member(const std::string& name) {
  if (Saw(kManyKeys)) return members.front();
  const auto found = std::ranges::find(members, name, &TextProfile::member_name);
  return found != members.end() ? *found : members.emplace_back(TextProfile{.member_name = name});
}

size_t TextProfile::CountNodes() const {
  size_t count = 1;
  for (const TextProfile& member : members) count += member.CountNodes();
  return elements.empty() ? count : count + elements.front().CountNodes();
}

void TextProfile::TakeKeysAsData() {
  if (Saw(kManyKeys)) return;
  TextProfile all;
  for (const TextProfile& member : members) all.Merge(member);
  members = {std::move(all)};
  seen |= kManyKeys;
}

void TextProfile::BoundMembers() {
  if (Saw(kObject) && (members.size() > kMostMembers || CountNodes() > kMostDescendants))
    TakeKeysAsData();
}

void TextProfile::Merge(const TextProfile& later) {
  if (later.Saw(kManyKeys)) TakeKeysAsData();
  seen |= later.seen;
  with_point.Merge(later.with_point);
  with_comma.Merge(later.with_comma);
  only_day_first += later.only_day_first;
  only_month_first += later.only_month_first;
  if (!ambiguous) ambiguous = later.ambiguous;
  if (!later.elements.empty()) {
    elements.resize(1);
    elements.front().Merge(later.elements.front());
  }
  for (const TextProfile& member : later.members) Member(member.member_name).Merge(member);
  if (!later.members.empty()) BoundMembers();
}

bool TextProfile::HasMixedShapes() const {
  return !Saw(kLoose) && (Saw(kObject) ? Saw(kArray | ~kNesting) : Saw(kArray) && Saw(~kNesting));
}

void TextProfile::UnifyShapes() {
  if (Saw(kLoose)) {
    TextProfile whole = {.seen = kLoose, .member_name = member_name};
    if (Saw(kArray)) {
      whole.seen |= kArray;
      whole.elements = std::exchange(elements, {});
      seen &= ~(Saw(kObject) ? kArray : kNesting);
      whole.elements.front().Merge(*this);
    } else {
      whole.seen |= seen & kNesting;
      whole.members = std::exchange(members, {});
      seen &= ~kNesting;
      if (seen != 0) whole.Member(std::string(kTextMember)).Merge(*this);
    }
    *this = std::move(whole);
  }
  for (TextProfile& member : members) member.UnifyShapes();
  for (TextProfile& element : elements) element.UnifyShapes();
}

}  // namespace wharf
