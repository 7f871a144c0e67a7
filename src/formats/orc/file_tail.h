#pragma once

#include <vector>

#include "formats/orc/byte_stream.h"
#include "types/field_type.h"

namespace wharf::orc {

constexpr size_t kLargestFooter = size_t{64} << 20;

/// One column of a file. Nested types have one for each level.
struct TypeNode {
  uint64_t id = 0;
  TypeKind kind = TypeKind::kStruct;
  /// For a union: kJson.
  FieldType type;
  std::vector<TypeNode> children;
};

struct StripeExtent {
  uint64_t offset;
  uint64_t streams_size;
  uint64_t footer_size;
  uint64_t rows;
};

/// What the end of a file says about all of it.
struct FileTail {
  /// Throws `Damage`, or an error that says why such a file is not read.
  FileTail(FileWindow& file, bool binary_as_string);

  Compression compression;
  size_t block_size;
  /// Java's writer counts days and applies time zones as Java's old classes do.
  bool is_from_java;
  bool has_julian_dates;
  /// A struct, with a member for each column.
  TypeNode root;
  uint64_t column_count = 0;
  std::vector<StripeExtent> stripes;
  uint64_t rows = 0;
};

}  // namespace wharf::orc
