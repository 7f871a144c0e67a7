#include "types/json_members.h"

#include <algorithm>

#include "base/strings.h"
#include "types/kernel.h"

namespace wharf {
namespace {

/// Whether `row` is loose text that stands for a container.
bool IsLoneValue(const Column& text, size_t row) {
  return text.type.notation == Notation::kLoose && OpeningOf(text, row) == '\0';
}

/// For a row that should be an object and is none: null if it stands for one.
const Problem* AsObject(const Column& text, size_t row) {
  if (!IsLoneValue(text, row)) return &kNotAnObject;
  return Trim(text.Text(row)).empty() ? &kMissing : nullptr;
}

class CollectionSplitter {
 public:
  CollectionSplitter(const Column& text, Kind kind) : text_(text), is_map_(kind == Kind::kMap) {}

  uint32_t count() const { return count_; }

  const Problem* Add(size_t row) {
    if (OpeningOf(text_, row) == (is_map_ ? '{' : '[')) {
      AddAll(row);
      return nullptr;
    }
    if (is_map_) {
      if (const Problem* problem = AsObject(text_, row)) return problem;
      AddKey({kTextMember});
    } else if (text_.type.notation != Notation::kLoose) {
      return &kNotAList;
    }
    values_.Add(count_++, {text_.Text(row)}, text_.Values<char>());
    return nullptr;
  }

  void Finish(Column& collections) {
    if (is_map_) {
      Column keys(text_.type, count_);
      keys.values = keys.Own(std::move(key_bytes_));
      collections.type.children.push_back({"key", keys.type, false});
      collections.children.push_back(keys_.Spread(keys, count_));
    }
    collections.type.children.push_back({is_map_ ? "value" : "element", text_.type});
    collections.children.push_back(values_.Spread(text_, count_));
  }

 private:
  void AddAll(size_t row) {
    cursor_.Start(text_.Text(row).substr(1));
    if (cursor_.Peek() == (is_map_ ? '}' : ']')) return;
    do {
      JsonToken token;
      if (is_map_ && cursor_.ReadKey(token)) AddKey(token);
      cursor_.ReadValue<true>(token);
      values_.Add(count_++, token, text_.Values<char>());
    } while (cursor_.Skip(','));
  }

  void AddKey(const JsonToken& key) {
    const size_t begin = key_bytes_.size();
    key_bytes_.Append(key.text);
    key_bytes_.Append('"');
    keys_.Add(count_, {key_bytes_.view().substr(begin, key.text.size()), key.has_escapes},
              key_bytes_.data());
  }

  const Column& text_;
  bool is_map_;
  JsonCursor cursor_{kMaxNesting};
  Buffer key_bytes_;
  JsonCells keys_;
  JsonCells values_;
  uint32_t count_ = 0;
};

}  // namespace

void JsonCells::Remove(uint32_t row) {
  while (!cells_.empty() && cells_.back().row == row) cells_.pop_back();
  while (!escaped_.empty() && escaped_.back() >= cells_.size()) escaped_.pop_back();
}

template <typename RowOf>
Column JsonCells::Build(const Column& whole, size_t rows, RowOf row_of) const {
  Column column(whole.type, rows);
  auto* const begins = column.Allocate<uint32_t>(2 * rows);
  uint32_t* const ends = begins + rows;
  column.begins = begins;
  column.ends = ends;
  if (cells_.size() < rows) {
    std::fill_n(begins, 2 * rows, 0);
    auto* const nulls = column.Allocate<uint8_t>(rows);
    column.nulls = nulls;
    std::fill_n(nulls, rows, 1);
    for (size_t i = 0; i < cells_.size(); ++i) nulls[row_of(i)] = 0;
  }
  if (escaped_.empty()) {
    column.Share(whole);
    column.values = whole.values;
    for (size_t i = 0; i < cells_.size(); ++i) {
      begins[row_of(i)] = cells_[i].begin;
      ends[row_of(i)] = cells_[i].end;
    }
    return column;
  }
  Buffer bytes;
  auto escaped = escaped_.begin();
  for (size_t i = 0; i < cells_.size(); ++i) {
    const std::string_view value(whole.Values<char>() + cells_[i].begin,
                                 cells_[i].end - cells_[i].begin);
    begins[row_of(i)] = bytes.size();
    if (escaped != escaped_.end() && *escaped == i) {
      AppendUnescaped(value, bytes);
      ++escaped;
    } else {
      bytes.EndAt(CopyPadded(bytes.Room(value.size()), value.data(), value.size()));
    }
    ends[row_of(i)] = bytes.size();
    bytes.Append(*value.end());
  }
  column.values = column.Own(std::move(bytes));
  return column;
}

Column JsonCells::Spread(const Column& whole, size_t rows) const {
  return Build(whole, rows, [&](size_t i) { return cells_[i].row; });
}

Column JsonCells::Packed(const Column& whole) const {
  return Build(whole, cells_.size(), [](size_t i) { return i; });
}

uint32_t JsonMembers::SlotOf(const std::string& name, uint32_t row) {
  const auto [found, is_new] = slot_by_name_.try_emplace(name, slots_.size());
  if (is_new) {
    members_.push_back({name});
    slots_.push_back({.first_row = row});
  }
  return found->second;
}

template <bool kIsValid>
bool JsonMembers::AddObject(JsonCursor& cursor, uint32_t row) {
  if (!cursor.Skip('{')) return false;
  if (cursor.Skip('}')) return true;
  uint32_t previous = UINT32_MAX;
  uint32_t slot = first_slot_;
  do {
    if (slot >= slots_.size() || !cursor.SkipExactly(slots_[slot].spelling.view())) [[unlikely]] {
      const char* const begin = cursor.at();
      JsonToken key;
      if (!cursor.ReadKey(key)) return false;
      slot = SlotOf(Unescaped(key), row);
      if (IsOverfull()) return false;
      (previous == UINT32_MAX ? first_slot_ : slots_[previous].next) = slot;
      slots_[slot].spelling.Resize(0);
      if (!cursor.oddities().has_half_character) slots_[slot].spelling.Append({begin, cursor.at()});
    }
    Slot& current = slots_[slot];
    if (std::exchange(current.last_row, row) == row) [[unlikely]]
      cursor.NoteRepeatedKey(members_[slot].name);
    JsonToken value;
    if (!cursor.ReadValue<kIsValid>(value)) return false;
    members_[slot].values.Add(row, value, text_);
    previous = std::exchange(slot, current.next);
  } while (cursor.Skip(','));
  return cursor.Skip('}');
}

template bool JsonMembers::AddObject<false>(JsonCursor&, uint32_t);

void JsonMembers::AddMember(const std::string& name, const JsonToken& value, uint32_t row) {
  members_[SlotOf(name, row)].values.Add(row, value, text_);
}

void JsonMembers::Remove(uint32_t row) {
  while (!slots_.empty() && slots_.back().first_row == row) {
    slot_by_name_.erase(members_.back().name);
    members_.pop_back();
    slots_.pop_back();
  }
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    members_[slot].values.Remove(row);
    slots_[slot].last_row = UINT32_MAX;
  }
}

Column SplitCollections(const Column& text, Kind kind, Findings& findings) {
  Column collections(FieldType::Of(kind), text.size);
  auto* const offsets = collections.Allocate<uint32_t>(text.size + 1);
  offsets[0] = 0;
  collections.begins = offsets;
  collections.ends = offsets + 1;
  CollectionSplitter splitter(text, kind);
  RunKernel(
      text, collections, findings,
      [&](size_t row) {
        const Problem* problem = splitter.Add(row);
        offsets[row + 1] = splitter.count();
        return problem;
      },
      [&](size_t row) { offsets[row + 1] = offsets[row]; });
  splitter.Finish(collections);
  return collections;
}

Column SplitObjects(const Column& text, JsonMembers& members, Findings& findings) {
  Column structs(FieldType::Of(Kind::kStruct), text.size);
  JsonCursor cursor(kMaxNesting);
  RunKernel(
      text, structs, findings,
      [&](size_t row) -> const Problem* {
        if (members.IsOverfull()) return &kMissing;
        if (OpeningOf(text, row) == '{') {
          cursor.Start(text.Text(row));
          members.AddObject<true>(cursor, row);
          return nullptr;
        }
        const Problem* problem = AsObject(text, row);
        if (problem == nullptr) members.AddMember(std::string(kTextMember), {text.Text(row)}, row);
        return problem;
      },
      [](size_t) {});
  return structs;
}

}  // namespace wharf
