#include "engine/change_record.h"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "base/cancel.h"
#include "base/error.h"
#include "types/render.h"
#include "types/row_hash.h"

namespace wharf {
namespace {

/// Before the hashes of a block's keys, and for each column the ends of its texts and then those.
struct BlockHeader {
  uint64_t bytes;
  uint64_t checksum;
  uint32_t rows;
  uint32_t columns;
};

template <typename T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <typename T>
bool ReadInto(const File& file, uint64_t offset, std::span<T> values) {
  return file.ReadAt(offset, {reinterpret_cast<char*>(values.data()), values.size_bytes()}) ==
         values.size_bytes();
}

uint64_t SumOf(std::span<const Fingerprint> prints) {
  uint64_t sum = 0;
  for (const auto& [key, row] : prints) sum += key ^ std::rotl(row, 1);
  return sum;
}

uint64_t SumOf(std::span<const uint64_t> keys) { return std::reduce(keys.begin(), keys.end()); }

/// The keys of a block, from after their hashes.
std::vector<Column> UnpackKeys(const BlockHeader& header, Buffer block) {
  Column texts(FieldType::Of(Kind::kUntyped), header.rows);
  const char* at = texts.Own(std::move(block)) + header.rows * sizeof(uint64_t);
  std::vector<Column> columns(header.columns, texts);
  for (Column& column : columns) {
    auto* offsets = column.Allocate<uint32_t>(header.rows + 1);
    offsets[0] = 0;
    std::memcpy(offsets + 1, at, header.rows * sizeof(uint32_t));
    column.begins = offsets;
    column.ends = offsets + 1;
    column.values = at += header.rows * sizeof(uint32_t);
    at += offsets[header.rows];
  }
  return columns;
}

}  // namespace

std::unique_ptr<ChangeRecord> ChangeRecord::Open(const std::filesystem::path& path,
                                                 uint64_t signature, size_t memory) {
  if (!std::filesystem::exists(path)) return nullptr;
  auto record = std::make_unique<ChangeRecord>(File::Open(path, O_RDONLY));
  RecordTrailer& trailer = record->trailer_;
  const uint64_t size = record->file_.Size();
  if (size < sizeof trailer ||
      !ReadInto(record->file_, size - sizeof trailer, std::span(&trailer, 1)))
    return nullptr;
  const UInt128 expected =
      UInt128{trailer.fingerprints} * sizeof(Fingerprint) + trailer.key_bytes + sizeof trailer +
      (UInt128{trailer.refused_keys} + trailer.changed_keys) * sizeof(uint64_t);
  if (trailer.signature != signature || expected != size || !record->Load(memory)) return nullptr;
  return record;
}

bool ChangeRecord::Load(size_t memory) {
  constexpr uint64_t kAtOnce = 65'536;
  const bool fits = size() * sizeof(Fingerprint) <= memory;
  const uint64_t buckets =
      std::bit_ceil(std::max(kKeyRanges, std::min(size(), memory / sizeof(uint64_t)) / 8));
  shift_ = 64 - std::countr_zero(buckets);
  directory_.resize(buckets + 1);
  std::vector<Fingerprint> room(fits ? size() : kAtOnce);
  uint64_t sum = trailer_.seed;
  for (uint64_t first = 0; first < size(); first += kAtOnce) {
    ThrowIfStopRequested();
    const std::span some =
        std::span(room).subspan(fits ? first : 0, std::min(kAtOnce, size() - first));
    ReadInto(file_, trailer_.key_bytes + first * sizeof(Fingerprint), some);
    sum += SumOf(some);
    for (const Fingerprint& print : some) ++directory_[(print.key >> shift_) + 1];
  }
  std::partial_sum(directory_.begin(), directory_.end(), directory_.begin());
  if (fits) in_memory_ = std::move(room);

  std::vector<uint64_t> keys(trailer_.refused_keys + trailer_.changed_keys);
  ReadInto(file_, trailer_.key_bytes + size() * sizeof(Fingerprint), std::span(keys));
  const auto changed = keys.begin() + static_cast<ptrdiff_t>(trailer_.refused_keys);
  refused_keys_.insert(keys.begin(), changed);
  changed_keys_.assign(changed, keys.end());
  return sum + SumOf(keys) == trailer_.checksum;
}

std::span<const Fingerprint> ChangeRecord::Buckets(size_t first, size_t end,
                                                   std::vector<Fingerprint>& room) const {
  const size_t count = directory_[end] - directory_[first];
  if (!in_memory_.empty()) return std::span(in_memory_).subspan(directory_[first], count);
  room.resize(count);
  if (!ReadInto(file_, trailer_.key_bytes + directory_[first] * sizeof(Fingerprint),
                std::span(room)))
    throw Error(Code::kIo, "{} was cut short while it was being read", file_.name());
  return room;
}

std::vector<uint64_t> ChangeRecord::LookUp(std::span<const uint64_t> keys) const {
  constexpr size_t kAhead = 8;
  std::vector<uint64_t> rows(keys.size(), Fingerprint::kUnknown);
  std::vector<Fingerprint> room;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + 2 * kAhead < keys.size() && !in_memory_.empty()) {
      __builtin_prefetch(&directory_[keys[i + 2 * kAhead] >> shift_]);
      const char* const start =
          reinterpret_cast<const char*>(in_memory_.data() + directory_[keys[i + kAhead] >> shift_]);
      __builtin_prefetch(start);
      __builtin_prefetch(start + 64);
    }
    const size_t bucket = keys[i] >> shift_;
    for (const auto& [key, row] : Buckets(bucket, bucket + 1, room))
      rows[i] = key == keys[i] ? row : rows[i];
    if (!refused_keys_.empty() && refused_keys_.contains(keys[i])) rows[i] = Fingerprint::kUnknown;
  }
  return rows;
}

std::vector<Fingerprint> ChangeRecord::Range(size_t range) const {
  const size_t buckets = (directory_.size() - 1) / kKeyRanges;
  std::vector<Fingerprint> room;
  auto prints = std::ranges::to<std::vector>(Buckets(range * buckets, (range + 1) * buckets, room));
  for (auto& [key, row] : prints) {
    if (!refused_keys_.empty() && refused_keys_.contains(key)) row = Fingerprint::kUnknown;
  }
  return prints;
}

bool ChangeRecord::FindKeys(std::span<const uint64_t> hashes,
                            const std::function<void(std::vector<Column>)>& take) const {
  // Most keys are ruled out without a search.
  std::vector<bool> may_be_sought(std::bit_ceil(16 * hashes.size()));
  const uint64_t mask = may_be_sought.size() - 1;
  for (const uint64_t hash : hashes) may_be_sought[hash & mask] = true;
  std::vector<bool> found(hashes.size());

  BlockHeader header{};
  for (uint64_t offset = 0; offset < trailer_.key_bytes; offset += sizeof header + header.bytes) {
    ThrowIfStopRequested();
    if (!ReadInto(file_, offset, std::span(&header, 1)) || header.bytes > trailer_.key_bytes)
      return false;
    Buffer block(header.bytes);
    block.Resize(file_.ReadAt(offset + sizeof header, {block.data(), header.bytes}));
    if (HashText(block.view()) + header.rows + header.columns != header.checksum) return false;
    const std::span keys(reinterpret_cast<const uint64_t*>(block.data()), header.rows);
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < header.rows; ++row) {
      if (!may_be_sought[keys[row] & mask]) continue;
      const auto place = std::ranges::lower_bound(hashes, keys[row]);
      if (place == hashes.end() || *place != keys[row]) continue;
      found[place - hashes.begin()] = true;
      rows.push_back(row);
    }
    if (rows.empty()) continue;
    std::vector<Column> columns = UnpackKeys(header, std::move(block));
    for (Column& column : columns) column = column.Take(rows);
    take(std::move(columns));
  }
  return !std::ranges::contains(found, false);
}

Buffer ChangeRecordWriter::PackKeys(std::span<const uint64_t> hashes,
                                    std::span<const Column> keys) {
  BlockHeader header = {.rows = static_cast<uint32_t>(hashes.size()),
                        .columns = static_cast<uint32_t>(keys.size())};
  Buffer block(sizeof header + 3 * hashes.size_bytes());
  block.Resize(sizeof header);
  block.Append(BytesOf(hashes));
  for (const Column& key : keys) {
    const Column text = Render(key);
    std::vector<uint32_t> ends(text.size);
    for (size_t row = 0, end = 0; row < text.size; ++row) ends[row] = end += text.Length(row);
    block.Append(BytesOf<uint32_t>(ends));
    for (size_t row = 0; row < text.size; ++row) block.Append(text.Text(row));
  }
  header.bytes = block.size() - sizeof header;
  header.checksum = HashText(block.view().substr(sizeof header)) + header.rows + header.columns;
  std::memcpy(block.data(), &header, sizeof header);
  return block;
}

void ChangeRecordWriter::AddKeys(const Buffer& block) {
  file_.Write(block.view());
  trailer_.key_bytes += block.size();
}

void ChangeRecordWriter::AddFingerprints(std::span<const Fingerprint> sorted) {
  file_.Write(BytesOf(sorted));
  trailer_.fingerprints += sorted.size();
  trailer_.checksum += SumOf(sorted);
}

void ChangeRecordWriter::Finish(std::span<const uint64_t> refused_keys,
                                std::span<const uint64_t> changed_keys) {
  trailer_.refused_keys = refused_keys.size();
  trailer_.changed_keys = changed_keys.size();
  trailer_.checksum += trailer_.seed + SumOf(refused_keys) + SumOf(changed_keys);
  file_.Write(BytesOf(refused_keys));
  file_.Write(BytesOf(changed_keys));
  file_.Write(BytesOf<RecordTrailer>({&trailer_, 1}));
}

}  // namespace wharf
