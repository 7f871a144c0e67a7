#include "formats/csv/block_reader.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/units.h"

namespace wharf::csv {
namespace {

constexpr size_t kMaxRecordBytes = 1024 * kMiB;

struct Counter {
  size_t records = 0;
  size_t lines = 0;

  void EndRecord(const Record& record) {
    ++records;
    lines += record.lines;
  }
};

/// Finds the first field past the limit.
struct FieldGauge {
  size_t lines = 0;
  size_t column = 0;
  bool found = false;
  size_t open_field = 0;  ///< Where the field that is not yet whole begins, give or take a quote.

  void Field(size_t begin, size_t end, bool /*has_escapes*/) {
    found |= end - begin > kMaxFieldBytes;
    if (!found) ++column;
    open_field = end + 2;
  }
  void EndRecord(const Record& record) {
    open_field = record.next;
    if (found) return;
    lines += record.lines;
    column = 0;
  }
};

}  // namespace

BlockReader::BlockReader(const InputFile& file, const std::string& encoding, const Layout& layout,
                         size_t block_bytes, const Stretch& stretch)
    : name_(file.name),
      layout_(layout),
      // One byte more, to see its end. Thousands of small files would each take a whole block.
      block_bytes_(layout.text_bytes ? std::min(block_bytes, *layout.text_bytes + 1) : block_bytes),
      stream_(file.open(), encoding, stretch),
      reaches_end_(stretch.ReachesEnd()),
      line_(layout.data_line) {
  if (stretch.from) {
    line_ = stretch.from->line;
    reported_bytes_ = stream_.position();
    return;
  }
  Buffer start;
  while (more_ && start.size() < layout.data_offset)
    more_ = stream_.Read(layout.data_offset - start.size(), start);
  carried_.Append(start.view().substr(std::min(layout.data_offset, start.size())));
}

std::optional<Block> BlockReader::Next() {
  if (!more_ && carried_.size() == 0) return std::nullopt;
  Block block = {Buffer(carried_.size() + (more_ ? block_bytes_ : 0)), line_};
  block.text.Append(carried_.view());
  Counter counter;
  size_t whole = 0;
  while (whole == 0) {
    ThrowIfStopRequested();
    if (more_)
      more_ = stream_.Read(std::clamp(block.text.size(), block_bytes_, 64 * kMiB), block.text);
    // Whatever might turn out to be the footer is carried on.
    const std::string_view text = WithoutFooter(
        block.text.view(), reaches_end_ ? layout_.footer_lines : 0, layout_.dialect.newline);
    if (text.empty() && !more_) return std::nullopt;
    if (block.text.size() > kMaxFieldBytes) RefuseLongFields(block.text.view());
    whole = Tokenize<false>(text, !more_, layout_.dialect, counter);
  }
  carried_.Resize(0);
  if (more_) carried_.Append(block.text.view().substr(whole));
  block.is_last = !more_ && reaches_end_;
  block.text.Resize(whole);
  block.records = counter.records;
  block.source_bytes = stream_.position() - std::exchange(reported_bytes_, stream_.position());
  line_ += counter.lines;
  return block;
}

void BlockReader::RefuseLongFields(std::string_view text) const {
  FieldGauge gauge;
  const size_t whole = Tokenize<true>(text, !more_, layout_.dialect, gauge);
  Place place = {name_, line_ + gauge.lines};
  // Two more bytes for its quotes.
  if (gauge.found || gauge.open_field + kMaxFieldBytes + 2 < text.size()) {
    if (gauge.column < layout_.schema.size()) place.column = layout_.schema[gauge.column].name;
    throw Error(Code::kLimit, "the field is longer than the limit of 256 MiB")
        .At(std::move(place))
        .Hint("if it should be short, look for a quote that is not closed");
  }
  if (text.size() - whole > kMaxRecordBytes) {
    throw Error(Code::kLimit, "the row is longer than the limit of 1 GiB").At(std::move(place));
  }
}

}  // namespace wharf::csv
