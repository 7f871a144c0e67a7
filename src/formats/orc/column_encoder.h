#pragma once

#include <array>
#include <vector>

#include "formats/extremes.h"
#include "formats/orc/byte_stream.h"
#include "formats/orc/protobuf.h"

namespace wharf::orc {

/// The nearest field type that ORC holds exactly.
FieldType StorableType(const FieldType& type);
TypeKind KindOf(const FieldType& storable);

struct Statistics {
  uint64_t values = 0;
  bool has_null = false;
  Extremes extremes;

  void Add(const Statistics& other);
  MessageBuilder Describe(TypeKind kind) const;
};

/// One batch's share of one column of the file. Making it is the work that threads can do apart.
struct ColumnRun {
  struct Piece {
    /// As in the file, but with a byte for each bit.
    Buffer bytes;
    /// Pieces too small for a block of their own are left to be gathered.
    bool is_compressed = false;
  };

  size_t rows = 0;
  /// The piece for `kPresent` is empty where no row is NULL.
  std::array<Piece, kStreamKinds> streams;
  Statistics statistics;
};

/// Appends a run for `column`, and then those of all that is nested in it.
void EncodeColumn(const Column& column, BlockCodec& codec, std::vector<ColumnRun>& runs);

}  // namespace wharf::orc
