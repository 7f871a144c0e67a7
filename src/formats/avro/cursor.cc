#include "formats/avro/cursor.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/units.h"
#include "formats/column_builder.h"

namespace wharf::avro {
namespace {

constexpr size_t kPieceBytes = 128 * kKiB;
/// In one block.
constexpr size_t kMostEmptyValues = 1 << 22;

}  // namespace

Cursor::Cursor(FileWindow file, const Header& header)
    : file_(std::move(file)), header_(header), data_(kPieceBytes) {}

void Cursor::Open(const Block& block) {
  offset_ = block.offset;
  block_end_ = block.offset + block.size;
  empty_values_left_ = kMostEmptyValues;
  data_.Resize(0);
  is_drained_ = header_.codec == Codec::kSnappy || block.size == 0;
  is_between_frames_ = true;
  if (header_.codec == Codec::kSnappy) {
    InflateSnappy(file_.View(offset_, block.size, block.size + kSyncBytes), data_);
    offset_ = block_end_;
  } else if (inflater_ == nullptr) {
    inflater_ = Inflater::For(header_.codec);
  }
  at_ = data_.data();
  end_ = at_ + data_.size();
}

void Cursor::Close() {
  Want(1);
  if (at_ != end_) Fail("a block holds more than its rows");
  if (file_.View(block_end_, kSyncBytes) != header_.sync) Fail("a block lacks its sync marker");
}

void Cursor::Refill() {
  ThrowIfStopRequested();
  const size_t kept = end_ - at_;
  std::memmove(data_.data(), at_, kept);
  std::span<char> room(data_.data() + kept, kPieceBytes - kept);
  while (!room.empty() && !is_drained_) {
    if (is_between_frames_) inflater_->Reset();
    const uint64_t left = block_end_ - offset_;
    std::string_view stored = file_.View(offset_, std::min<uint64_t>(left, kPieceBytes),
                                         std::min<uint64_t>(left + kSyncBytes, 4 * kMiB));
    const std::pair before(stored.size(), room.size());
    is_between_frames_ = inflater_->Step(stored, room);
    offset_ += before.first - stored.size();
    // Python's writers leave part of a zlib checksum behind deflated data.
    if (is_between_frames_ && header_.codec == Codec::kDeflate) offset_ = block_end_;
    is_drained_ = is_between_frames_ && offset_ == block_end_;
    if (!is_between_frames_ && before == std::pair(stored.size(), room.size()))
      Fail("a compressed block ends too early");
  }
  at_ = data_.data();
  end_ = room.data();
}

void Cursor::BytesInPieces(uint64_t size, Buffer& out) {
  if (size > INT64_MAX) Fail("a length is negative");
  Spend(size);
  while (size > 0) {
    Want(1);
    const char* piece = at_;
    MoveTo(at_ + std::clamp<uint64_t>(end_ - at_, 1, size));
    out.Append({piece, at_});
    size -= at_ - piece;
  }
}

uint64_t Cursor::Items(const Node& collection) {
  const int64_t count = Long();
  if (count < 0) Long();  // The bytes that they take.
  const uint64_t items = count < 0 ? -static_cast<uint64_t>(count) : count;
  if (collection.type == Type::kArray) CountEmpty(items, *collection.children[0]);
  if (items > kMaxElements) ThrowFieldTooLong();
  return items;
}

void Cursor::CountEmpty(uint64_t count, const Node& node) {
  if (node.empty_values == 0) return;
  if (count > empty_values_left_ / node.empty_values) {
    throw Error(Code::kLimit,
                "has a block with more than the limit of {} values that take no bytes",
                FormatCount(kMostEmptyValues));
  }
  empty_values_left_ -= count * node.empty_values;
}

void Cursor::Fail(const char* detail) { throw Damage(detail); }

}  // namespace wharf::avro
