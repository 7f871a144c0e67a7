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

  void Field(size_t begin, size_t end, bool /*has_escapes*/) {
    found |= end - begin > kMaxFieldBytes;
    if (!found) ++column;
  }
  void EndRecord(const Record& record) {
    if (found) return;
    lines += record.lines;
    column = 0;
  }
};

}  // namespace

BlockReader::BlockReader(const InputFile& file, const std::string& encoding, const Layout& layout,
                         size_t block_bytes)
    : name_(file.name),
      layout_(layout),
      block_bytes_(block_bytes),
      stream_(file.open(), encoding),
      line_(layout.data_line) {
  Buffer start;
  while (more_ && start.size() < layout.data_offset)
    more_ = stream_.Read(layout.data_offset - start.size(), start);
  carried_.Append(start.view().substr(std::min(layout.data_offset, start.size())));
}

std::optional<Block> BlockReader::Next() {
  Block block = {Buffer(carried_.size() + (more_ ? block_bytes_ : 0)), line_};
  block.text.Append(carried_.view());
  Counter counter;
  size_t whole = 0;
  while (whole == 0) {
    ThrowIfStopRequested();
    if (more_)
      more_ = stream_.Read(std::clamp(block.text.size(), block_bytes_, 64 * kMiB), block.text);
    if (block.text.size() == 0 && !more_) return std::nullopt;
    if (block.text.size() > kMaxFieldBytes) RefuseLongFields(block.text.view());
    whole = Tokenizer<false, Counter>(block.text.view(), !more_, layout_.dialect, counter).Run();
  }
  carried_.Resize(0);
  carried_.Append(block.text.view().substr(whole));
  block.text.Resize(whole);
  block.records = counter.records;
  block.source_bytes = stream_.position() - std::exchange(reported_bytes_, stream_.position());
  line_ += counter.lines;
  return block;
}

void BlockReader::RefuseLongFields(std::string_view text) const {
  FieldGauge gauge;
  Tokenizer<true, FieldGauge> tokenizer(text, !more_, layout_.dialect, gauge);
  const size_t whole = tokenizer.Run();
  Place place = {name_, line_ + gauge.lines};
  // Two more bytes for its quotes.
  if (gauge.found || tokenizer.open_field() + kMaxFieldBytes + 2 < text.size()) {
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
