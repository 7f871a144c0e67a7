#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "types/field_type.h"

namespace wharf {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

/// Seconds and nanoseconds apart, because no 64-bit count spans years 1 to 9999 at that precision.
struct Moment {
  int64_t seconds;
  int32_t nanos;  ///< 0 to 999,999,999.
};

/// The values of one field in one batch. `Kind` says how each type is stored.
///
/// Copies are cheap and share memory, which is never changed once a column has been handed on.
/// Text and lists are ranges of memory that need not be adjacent, so a column can point straight
/// into a CSV block or a dictionary. `Buffer::kPadding` bytes after any text may be read.
struct Column {
  FieldType type;
  size_t size = 0;
  const uint8_t* nulls = nullptr;  ///< 1 for each NULL; absent when there are none.
  const void* values = nullptr;    ///< Undefined where a row is NULL.
  const uint32_t* begins = nullptr;
  const uint32_t* ends = nullptr;
  std::vector<Column> children;
  std::vector<std::shared_ptr<const void>> owners;  ///< Keep the memory above alive.
  size_t owned_bytes = 0;

  Column() = default;
  Column(FieldType column_type, size_t rows) : type(std::move(column_type)), size(rows) {}

  static Column AllNull(const FieldType& type, size_t rows);
  /// `rows` times the same text.
  static Column Repeated(const FieldType& type, std::string_view text, size_t rows);

  bool IsNull(size_t row) const { return nulls != nullptr && nulls[row] != 0; }
  template <typename T>
  const T* Values() const {
    return static_cast<const T*>(values);
  }
  size_t Length(size_t row) const { return ends[row] - begins[row]; }
  std::string_view Text(size_t row) const { return {Values<char>() + begins[row], Length(row)}; }

  /// Uninitialized memory that lives as long as this column and its copies.
  template <typename T>
  T* Allocate(size_t count) {
    return reinterpret_cast<T*>(Own(Buffer(count * sizeof(T))));
  }
  /// As `Allocate`, for `size` values that become this column's.
  template <typename T>
  T* AllocateValues() {
    T* allocated = Allocate<T>(size);
    values = allocated;
    return allocated;
  }
  char* Own(Buffer buffer);
  /// Keeps the memory of `other` alive, for this column to point into.
  void Share(const Column& other);
  /// Gives this column its own copy of the NULL marks, to change.
  uint8_t* CopyNulls();

  /// The given rows, in that order. Text is not copied.
  Column Take(std::span<const uint32_t> rows) const;
  /// For a list or map: the children's rows that belong to rows that are not NULL, in order.
  std::vector<uint32_t> ElementsInUse() const;
  /// The same memory under another type that is stored alike.
  Column As(FieldType other) const;
  /// The memory that this column keeps alive, roughly.
  size_t Bytes() const;
};

/// Builds the text of a column one row after another.
class TextBuilder {
 public:
  TextBuilder(FieldType type, size_t rows, size_t expected_bytes);

  /// Append the current row's text here.
  Buffer& bytes() { return bytes_; }
  void EndRow() { *++offset_ = static_cast<uint32_t>(bytes_.size()); }

  /// Requires `EndRow` for every row. The NULL marks are those of `nulls_from`.
  Column Finish(const Column& nulls_from);

 private:
  Column column_;
  Buffer bytes_;
  uint32_t* offset_;
};

}  // namespace wharf
