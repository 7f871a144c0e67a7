#pragma once

#include <memory>
#include <optional>

#include "formats/column_builder.h"
#include "formats/orc/run_decoder.h"
#include "formats/orc/stripe.h"

namespace wharf::orc {

/// Gathers the values of one column of a stripe.
class ColumnReader {
 public:
  static std::unique_ptr<ColumnReader> For(const TypeNode& node, Stripe& stripe);
  /// For structs, lists, maps and unions.
  static std::unique_ptr<ColumnReader> ForNested(const TypeNode& node, Stripe& stripe);

  ColumnReader(const TypeNode& node, Stripe& stripe, const FieldType& type);
  virtual ~ColumnReader() = default;

  /// Adds `rows` rows, and returns the memory that they take. Where `parent_nulls` is given and has
  /// a 1, the row is NULL and the file has nothing for it.
  size_t Read(size_t rows, const uint8_t* parent_nulls);
  /// The values so far, after which it starts anew.
  virtual Column Finish(Findings& findings) { return out_.Finish(findings); }
  size_t size() const { return out_.size(); }

 protected:
  /// The rows that were just added to `out_.nulls`.
  struct Rows {
    size_t first;
    std::span<const uint8_t> nulls;
    size_t present;
  };

  /// Returns the memory that they take beside `out_.values`.
  virtual size_t ReadValues(const Rows& rows) = 0;

  /// One for each row that is not NULL; valid until the next call with the same `storage`.
  static std::span<const int64_t> ReadIntegers(IntegerDecoder& from, const Rows& rows,
                                               std::vector<int64_t>& storage);
  static IntegerDecoder Integers(const TypeNode& node, Stripe& stripe, StreamKind kind,
                                 bool is_signed);

  ColumnBuilder out_;

 private:
  std::optional<ByteDecoder> present_;
  Buffer own_nulls_;
};

}  // namespace wharf::orc
