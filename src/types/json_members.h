#pragma once

// Takes JSON apart, one level at a time, into columns that point into its text.

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "types/findings.h"
#include "types/json_cursor.h"

namespace wharf {

inline constexpr Problem kNotAList{"is not a JSON array", ""};
inline constexpr Problem kNotAnObject{"is not a JSON object", ""};

/// For text that is not in `Notation::kPlain`.
inline bool IsJsonString(const Column& text, size_t row) {
  return text.Values<char>()[text.ends[row]] == '"';
}
/// The bracket that opens an object or array; 0 for any other value.
inline char OpeningOf(const Column& text, size_t row) {
  const char first = text.Values<char>()[text.begins[row]];
  return (first == '{' || first == '[') && !IsJsonString(text, row) ? first : '\0';
}

/// The values of one member, or of elements, other than null.
class JsonCells {
 public:
  struct Cell {
    uint32_t row;
    uint32_t begin;
    uint32_t end;
  };

  /// `text` is where the offsets start. Rows come in order.
  [[gnu::always_inline]] void Add(uint32_t row, const JsonToken& value, const char* text) {
    if (value.text.starts_with('n') && *value.text.end() != '"') return;
    const auto begin = static_cast<uint32_t>(value.text.begin() - text);
    cells_.push_back({row, begin, begin + static_cast<uint32_t>(value.text.size())});
    if (value.has_escapes) [[unlikely]]
      escaped_.push_back(cells_.size() - 1);
  }
  void Remove(uint32_t row);

  void Reserve(size_t rows) { cells_.reserve(rows); }

  std::span<const Cell> cells() const { return cells_; }
  /// A column of `rows` rows with the type and the text of `whole`, which is NULL where no value
  /// is.
  Column Spread(const Column& whole, size_t rows) const;
  /// The same with a row for each cell.
  Column Packed(const Column& whole) const;

 private:
  template <typename RowOf>
  Column Build(const Column& whole, size_t rows, RowOf row_of) const;

  std::vector<Cell> cells_;
  std::vector<uint32_t> escaped_;
};

/// Sorts the values of objects by their keys.
class JsonMembers {
 public:
  struct Member {
    std::string name;
    JsonCells values;
  };

  JsonMembers(const char* text, size_t most) : text_(text), most_(most) {}

  /// Whether there are more members than `most`, after which no more are read.
  bool IsOverfull() const { return members_.size() > most_; }

  /// Reads the object at the cursor as `row`. False if it is malformed or makes this overfull.
  template <bool kIsValid>
  bool AddObject(JsonCursor& cursor, uint32_t row);
  /// Gives `row` a member, whether or not its text names that.
  void AddMember(const std::string& name, const JsonToken& value, uint32_t row);
  /// Forgets the last row that was added, and the members that only it had.
  void Remove(uint32_t row);

  /// Expects the members so far in this many rows.
  void Reserve(size_t rows) {
    for (Member& member : members_) member.values.Reserve(rows);
  }

  /// In the order in which they first came.
  std::span<const Member> members() const { return members_; }

 private:
  /// Objects tend to repeat their keys in order, so the key that came next last time is tried
  /// first.
  struct Slot {
    Buffer spelling;  ///< From the comma before the key to the colon after it.
    uint32_t next = 0;
    uint32_t first_row = 0;
    uint32_t last_row = UINT32_MAX;
  };

  uint32_t SlotOf(const std::string& name, uint32_t row);

  const char* text_;
  size_t most_;
  std::vector<Member> members_;
  std::vector<Slot> slots_;
  std::unordered_map<std::string, uint32_t> slot_by_name_;
  uint32_t first_slot_ = 0;
};

// These take a column that is not in `Notation::kPlain`. A row of another shape is a finding.

/// A list or map of the same notation.
Column SplitCollections(const Column& text, Kind kind, Findings& findings);
/// Fills `members`, and returns a struct that has no children yet.
Column SplitObjects(const Column& text, JsonMembers& members, Findings& findings);

}  // namespace wharf
