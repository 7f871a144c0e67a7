#include "types/column.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/error.h"

namespace wharf {
namespace {

template <typename T>
const T* Gather(const T* from, std::span<const uint32_t> rows, Column& owner) {
  if (from == nullptr) return nullptr;
  T* gathered = owner.Allocate<T>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) std::memcpy(&gathered[i], &from[rows[i]], sizeof(T));
  return gathered;
}

}  // namespace

Column Column::AllNull(const FieldType& type, size_t rows) {
  Column column(type, rows);
  std::memset(column.CopyNulls(), 1, rows);
  // Zeros serve as values of any width, and as empty ranges.
  auto* zeros = column.Allocate<Int128>(rows);
  std::fill_n(zeros, rows, 0);
  column.values = zeros;
  if (type.IsStoredAsText() || type.IsNested()) {
    column.begins = column.ends = reinterpret_cast<const uint32_t*>(zeros);
  }
  for (const Field& child : type.children) {
    column.children.push_back(AllNull(child.type, type.kind == Kind::kStruct ? rows : 0));
  }
  return column;
}

Column Column::Repeated(const FieldType& type, std::string_view text, size_t rows) {
  Column column(type, rows);
  Buffer bytes;
  bytes.Append(text);
  column.values = column.Own(std::move(bytes));
  auto* ranges = column.Allocate<uint32_t>(2 * rows);
  std::fill_n(ranges, rows, 0);
  std::fill_n(ranges + rows, rows, text.size());
  column.begins = ranges;
  column.ends = ranges + rows;
  return column;
}

char* Column::Own(Buffer buffer) {
  owned_bytes += buffer.capacity();
  auto owner = std::make_shared<Buffer>(std::move(buffer));
  owners.push_back(owner);
  return owner->data();
}

void Column::Share(const Column& other) {
  owners.insert(owners.end(), other.owners.begin(), other.owners.end());
  owned_bytes += other.owned_bytes;
}

uint8_t* Column::CopyNulls() {
  auto* copy = Allocate<uint8_t>(size);
  if (nulls == nullptr) {
    std::memset(copy, 0, size);
  } else {
    std::memcpy(copy, nulls, size);
  }
  nulls = copy;
  return copy;
}

Column Column::Take(std::span<const uint32_t> rows) const {
  Column taken(type, rows.size());
  taken.nulls = Gather(nulls, rows, taken);
  switch (type.kind) {
    case Kind::kNull:
      break;
    case Kind::kBoolean:
      taken.values = Gather(Values<uint8_t>(), rows, taken);
      break;
    case Kind::kDate:
      taken.values = Gather(Values<int32_t>(), rows, taken);
      break;
    case Kind::kInteger:
    case Kind::kFloat:
      taken.values = Gather(Values<int64_t>(), rows, taken);
      break;
    case Kind::kDecimal:
      taken.values = Gather(Values<Int128>(), rows, taken);
      break;
    case Kind::kTime:
    case Kind::kTimestamp:
    case Kind::kInstant:
      taken.values = Gather(Values<Moment>(), rows, taken);
      break;
    case Kind::kStruct:
      for (const Column& child : children) taken.children.push_back(child.Take(rows));
      break;
    default:
      taken.Share(*this);
      taken.values = values;
      taken.children = children;
      taken.begins = Gather(begins, rows, taken);
      taken.ends = Gather(ends, rows, taken);
  }
  return taken;
}

std::vector<uint32_t> Column::ElementsInUse() const {
  std::vector<uint32_t> elements;
  for (size_t row = 0; row < size; ++row) {
    if (IsNull(row)) continue;
    for (uint32_t element = begins[row]; element < ends[row]; ++element)
      elements.push_back(element);
  }
  return elements;
}

Column Column::As(FieldType other) const {
  Column same = *this;
  same.type = std::move(other);
  return same;
}

size_t Column::Bytes() const {
  size_t bytes = owned_bytes;
  for (const Column& child : children) bytes += child.Bytes();
  return bytes;
}

TextBuilder::TextBuilder(FieldType type, size_t rows, size_t expected_bytes)
    : column_(std::move(type), rows),
      bytes_(expected_bytes),
      offset_(column_.Allocate<uint32_t>(rows + 1)) {
  *offset_ = 0;
  column_.begins = offset_;
  column_.ends = offset_ + 1;
}

Column TextBuilder::Finish(const Column& nulls_from) {
  if (bytes_.size() > std::numeric_limits<uint32_t>::max()) {
    throw Error(Code::kLimit, "one column of one batch grew past 4 GiB of text");
  }
  column_.values = column_.Own(std::move(bytes_));
  column_.nulls = nulls_from.nulls;
  if (column_.nulls != nullptr) column_.CopyNulls();
  return std::move(column_);
}

}  // namespace wharf
