#pragma once

#include <parquet/metadata.h>

#include "formats/format.h"
#include "formats/parquet/page_encoder.h"

namespace wharf {

/// One batch's share of one leaf. Making it is the work that threads can do apart.
struct LeafRun {
  LeafRun(const parquet::ColumnDescriptor& leaf, LeafValues levels, const Column& column,
          PageEncoder& encoder);

  LeafValues values;
  Extremes extremes;
  /// The same as a PLAIN page, if it fills one and a dictionary is unlikely to pay. Only the chunk
  /// knows for sure, so this is a guess that it is free to ignore.
  Pages page;
};

/// One leaf of the row group that is being written. Its pages refer to a dictionary for as long as
/// that pays, and are PLAIN from then on.
class ColumnChunk {
 public:
  explicit ColumnChunk(const parquet::ColumnDescriptor& leaf);

  void Add(const LeafRun& run, PageEncoder& encoder);
  /// The memory that it holds.
  size_t Bytes() const;

  /// Writes the chunk at `offset` of the file, describes it, and starts the next row group's.
  /// Returns its size before compression.
  int64_t Finish(const Output& output, int64_t offset, PageEncoder& encoder,
                 parquet::ColumnChunkMetaDataBuilder& metadata);

 private:
  bool HasFullPage() const;
  void EndPage(PageEncoder& encoder);
  bool TryIndexPage(PageEncoder& encoder);
  void DescribeValues(parquet::ColumnChunkMetaDataBuilder& metadata) const;

  const parquet::ColumnDescriptor* leaf_;
  Dictionary dictionary_;
  bool uses_dictionary_;
  bool last_chunk_was_plain_ = false;
  LeafValues waiting_;
  Pages pages_;
  int32_t index_pages_ = 0;
  Extremes extremes_;
  int64_t entries_ = 0;
  int64_t values_ = 0;
  int64_t plain_bytes_ = 0;
};

}  // namespace wharf
