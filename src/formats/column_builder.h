#pragma once

// What the readers of binary formats share to make batches.

#include <span>

#include "types/batch.h"
#include "types/findings.h"

namespace wharf {

/// The most elements in one list or map: at eight bytes each, they reach the limit of a field.
constexpr size_t kMaxElements = kMaxFieldBytes / 8;

/// One level of a column whose rows are not counted beforehand. Each row takes a byte of `nulls`,
/// and either a value or the end of a range, even if it is NULL.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(FieldType type);

  Buffer nulls;
  Buffer values;

  const FieldType& type() const { return type_; }
  size_t size() const { return nulls.size(); }

  /// Ends a text at a count of bytes, or a list at a count of elements.
  void EndRange(size_t end) {
    last_end_ = end;
    *reinterpret_cast<uint32_t*>(ends_.Room(sizeof(uint32_t))) = static_cast<uint32_t>(end);
    ends_.Resize(ends_.size() + sizeof(uint32_t));
  }
  size_t last_end() const { return last_end_; }

  /// For a value that no column of this type can hold.
  void Reject(size_t row, const Problem& problem) { findings_.Add(row, problem); }

  /// Hands over the rows, and starts anew. A nested column still lacks its children.
  Column Finish(Findings& findings);

 private:
  FieldType type_;
  Buffer ends_;
  size_t last_end_ = 0;
  Findings findings_;
};

/// Makes a kString column of adjacent texts kBinary unless all are UTF-8, so that converting it
/// finds the rows at fault.
void DoubtUtf8(Column& text);

/// Gives `parent` its next child, whose findings become those of the rows that hold them.
void Adopt(Column& parent, Column child, const Findings& of_child, Findings& findings);

/// The values of one branch of a union as JSON text, for the rows of the union to take.
class JsonValues {
 public:
  /// `type` is what the schema says of `values`, and `findings` what reading them found.
  JsonValues(const Column& values, const FieldType& type, Findings findings);

  /// Appends one value, unless there is a problem with it.
  const Problem* Append(size_t index, Buffer& out) const;

 private:
  Column text_;
  std::vector<const Problem*> problems_;
};

/// Makes malformed records of the rows that have a finding. There are `findings` for each column.
void SetAsideRows(std::span<const Findings> findings, const Schema& schema, Batch& batch);

}  // namespace wharf
