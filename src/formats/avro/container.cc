#include "formats/avro/container.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/units.h"
#include "formats/damage.h"
#include "formats/varint.h"

namespace wharf::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr size_t kLongestSchema = 16 * kMiB;

/// Moves `offset` past the number.
int64_t ReadLong(FileWindow& file, uint64_t& offset, size_t ahead) {
  // A sync marker always follows, so these bytes exist in a whole file.
  const char* start = file.View(offset, kMaxVarintBytes, ahead).data();
  uint64_t value = 0;
  const char* end = ReadVarint(start, value);
  if (end == nullptr) throw Damage("a number is too long");
  offset += end - start;
  return Unzigzag(value);
}

}  // namespace

Header Header::Read(FileWindow& file) {
  constexpr size_t kAhead = 16 * kKiB;
  if (file.View(0, kMagic.size(), kAhead) != kMagic) throw Damage("it does not start as Avro does");
  Header header = {.size = kMagic.size()};
  const auto next_long = [&] { return ReadLong(file, header.size, kAhead); };
  const auto next_bytes = [&](uint64_t size) {
    if (size > kLongestSchema && size <= file.file_size())
      throw Error(Code::kLimit, "has an entry in its header longer than the limit of 16 MiB");
    return file.View(std::exchange(header.size, header.size + size), size, kAhead);
  };
  while (int64_t count = next_long()) {
    if (count < 0) next_long();
    for (; count != 0; count += count < 0 ? 1 : -1) {
      ThrowIfStopRequested();
      const std::string key(next_bytes(next_long()));
      const std::string_view value = next_bytes(next_long());
      if (key == "avro.schema") header.schema = value;
      if (key == "avro.codec") header.codec = CodecNamed(value);
    }
  }
  header.sync = next_bytes(kSyncBytes);
  return header;
}

void Header::AppendTo(Buffer& out, bool for_hive) const {
  out.Append(kMagic);
  AppendLong(for_hive ? 3 : 2, out);
  if (for_hive) {
    // Otherwise Hive would shift times by its own zone.
    AppendBytes("writer.time.zone", out);
    AppendBytes("UTC", out);
  }
  AppendBytes("avro.schema", out);
  AppendBytes(schema, out);
  AppendBytes("avro.codec", out);
  AppendBytes(NameOf(codec), out);
  AppendLong(0, out);
  out.Append(sync);
}

Block Block::Read(FileWindow& file, uint64_t offset, size_t ahead) {
  const int64_t rows = ReadLong(file, offset, ahead);
  const int64_t size = ReadLong(file, offset, ahead);
  if (rows < 0 || size < 0) throw Damage("a block has a negative size");
  const Block block = {static_cast<uint64_t>(rows), offset, static_cast<uint64_t>(size)};
  if (block.End() > file.file_size()) throw Damage("the file ends within a block");
  return block;
}

void AppendLong(int64_t value, Buffer& out) { AppendVarint(Zigzag(value), out); }

void AppendBytes(std::string_view bytes, Buffer& out) {
  AppendLong(std::ssize(bytes), out);
  out.Append(bytes);
}

}  // namespace wharf::avro
