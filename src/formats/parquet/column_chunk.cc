#include "formats/parquet/column_chunk.h"

#include <parquet/schema.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>

#include "base/units.h"
#include "formats/parquet/int96.h"
#include "formats/stored_values.h"

namespace wharf {
namespace {

/// Smaller pages compress badly, so smaller runs are gathered.
constexpr size_t kSmallestPage = 24 * kKiB;
/// A dictionary is judged by its first page, which is therefore as long as this.
constexpr size_t kIndexPageEntries = 32768;
constexpr size_t kIndexPageBytes = kMiB;

bool CanHaveDictionary(const parquet::ColumnDescriptor& leaf) {
  return leaf.physical_type() != parquet::Type::BOOLEAN;
}

}  // namespace

LeafRun::LeafRun(const parquet::ColumnDescriptor& leaf, LeafValues levels, const Column& column,
                 PageEncoder& encoder)
    : values(std::move(levels)) {
  const size_t width = PlainWidth(leaf);
  values.count = column.size;
  if (leaf.physical_type() == parquet::Type::INT96) {
    // They have no agreed order, and so no extremes.
    AppendInt96(column, values.plain);
  } else {
    const Column stored = column.type.IsClock() ? ToTicks(column, column.type.scale) : column;
    AppendPlain(stored, leaf, values.plain);
    extremes = Extremes(stored);
  }
  if (values.plain.size() >= kSmallestPage && LooksDistinct(values, width))
    encoder.AppendPlainPage(leaf, values, page);
}

ColumnChunk::ColumnChunk(const parquet::ColumnDescriptor& leaf)
    : leaf_(&leaf), dictionary_(PlainWidth(leaf)), uses_dictionary_(CanHaveDictionary(leaf)) {}

void ColumnChunk::Add(const LeafRun& run, PageEncoder& encoder) {
  const bool has_page = run.page.count > 0;
  if (entries_ == 0 && last_chunk_was_plain_ && has_page) uses_dictionary_ = false;
  extremes_.Add(run.extremes);
  entries_ += static_cast<int64_t>(run.values.definitions.size());
  values_ += static_cast<int64_t>(run.values.count);
  plain_bytes_ += static_cast<int64_t>(run.values.plain.size());
  if (has_page && !uses_dictionary_) {
    EndPage(encoder);
    return pages_.Append(run.page);
  }
  waiting_.Append(run.values);
  if (HasFullPage()) EndPage(encoder);
}

size_t ColumnChunk::Bytes() const {
  return dictionary_.Bytes() + pages_.bytes.size() + waiting_.repetitions.capacity() +
         waiting_.definitions.capacity() + waiting_.plain.capacity();
}

bool ColumnChunk::HasFullPage() const {
  if (!uses_dictionary_) return waiting_.Bytes() >= 4 * kSmallestPage;
  return waiting_.count >= kIndexPageEntries || waiting_.Bytes() >= kIndexPageBytes;
}

void ColumnChunk::EndPage(PageEncoder& encoder) {
  if (waiting_.definitions.size() == 0) return;
  const bool was_trying = uses_dictionary_;
  uses_dictionary_ = uses_dictionary_ && TryIndexPage(encoder);
  if (!uses_dictionary_) encoder.AppendPlainPage(*leaf_, waiting_, pages_);
  waiting_.Clear();
  if (was_trying && !uses_dictionary_) waiting_ = {};
}

bool ColumnChunk::TryIndexPage(PageEncoder& encoder) {
  std::vector<uint16_t> indexes(waiting_.count);
  const bool fits = dictionary_.Index(waiting_, indexes);
  if (index_pages_ == 0 && (!fits || 4 * dictionary_.size() >= 3 * waiting_.count)) {
    dictionary_ = Dictionary(PlainWidth(*leaf_));
    return false;
  }
  if (!fits) return false;
  encoder.AppendIndexPage(*leaf_, waiting_, indexes, dictionary_.size(), pages_);
  ++index_pages_;
  return true;
}

void ColumnChunk::DescribeValues(parquet::ColumnChunkMetaDataBuilder& metadata) const {
  parquet::EncodedStatistics statistics;
  statistics.set_null_count(entries_ - values_);
  if (const auto bounds = PlainBounds(extremes_, *leaf_)) {
    statistics.set_min(bounds->first).set_max(bounds->second);
    statistics.is_min_value_exact = statistics.is_max_value_exact = true;
  }
  statistics.set_is_signed(leaf_->sort_order() == parquet::SortOrder::SIGNED);
  metadata.SetStatistics(statistics);
  if (PlainWidth(*leaf_) == 0)
    metadata.SetSizeStatistics({.unencoded_byte_array_data_bytes = plain_bytes_ - 4 * values_});
}

int64_t ColumnChunk::Finish(const Output& output, int64_t offset, PageEncoder& encoder,
                            parquet::ColumnChunkMetaDataBuilder& metadata) {
  using parquet::Encoding;
  EndPage(encoder);
  Pages first;
  std::map<Encoding::type, int32_t> dictionary_pages;
  std::map<Encoding::type, int32_t> data_pages;
  const bool has_dictionary = index_pages_ > 0;
  if (has_dictionary) {
    encoder.AppendDictionaryPage(dictionary_, first);
    output(first.bytes.view());
    dictionary_pages[Encoding::PLAIN] = 1;
    data_pages[Encoding::RLE_DICTIONARY] = index_pages_;
  }
  if (pages_.count > index_pages_) data_pages[Encoding::PLAIN] = pages_.count - index_pages_;
  output(pages_.bytes.view());

  DescribeValues(metadata);
  const auto first_size = static_cast<int64_t>(first.bytes.size());
  const int64_t uncompressed = first.uncompressed_size + pages_.uncompressed_size;
  metadata.Finish(entries_, has_dictionary ? offset : 0, -1, offset + first_size,
                  first_size + static_cast<int64_t>(pages_.bytes.size()), uncompressed,
                  has_dictionary, has_dictionary && !uses_dictionary_, dictionary_pages,
                  data_pages);

  ColumnChunk next(*leaf_);
  next.last_chunk_was_plain_ = !has_dictionary;
  next.pages_.bytes = Buffer(pages_.bytes.size() + pages_.bytes.size() / 16);
  *this = std::move(next);
  return uncompressed;
}

}  // namespace wharf
