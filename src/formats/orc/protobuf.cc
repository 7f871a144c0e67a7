#include "formats/orc/protobuf.h"

#include "formats/damage.h"
#include "formats/varint.h"

namespace wharf::orc {
namespace {

enum WireType : uint8_t { kVarint = 0, kEightBytes = 1, kDelimited = 2, kFourBytes = 5 };

std::string_view Take(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) throw Damage("a footer ends too early");
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

uint64_t TakeNumber(std::string_view& bytes) {
  uint64_t value = 0;
  const char* end = ReadVarint(bytes.data(), value);
  Take(bytes, end == nullptr ? UINT64_MAX : end - bytes.data());
  return value;
}

}  // namespace

Message::Message(std::string_view bytes) {
  while (!bytes.empty()) {
    const uint64_t tag = TakeNumber(bytes);
    Entry entry = {static_cast<int>(tag >> 3)};
    const uint64_t type = tag & 7;
    if (entry.field == 0) throw Damage("a footer has a field without a number");
    if (type == kVarint) {
      entry.number = TakeNumber(bytes);
    } else if (type == kDelimited) {
      entry.bytes = Take(bytes, TakeNumber(bytes));
    } else if (type == kEightBytes || type == kFourBytes) {
      Take(bytes, type == kEightBytes ? 8 : 4);
    } else {
      throw Damage("a footer has a field of no known kind");
    }
    entries_.push_back(entry);
  }
}

std::optional<uint64_t> Message::Find(int field) const {
  std::optional<uint64_t> last;
  for (const Entry& entry : entries_) {
    if (entry.field == field) last = entry.number;
  }
  return last;
}

std::vector<uint64_t> Message::Numbers(int field) const {
  std::vector<uint64_t> numbers;
  for (const Entry& entry : entries_) {
    if (entry.field != field) continue;
    if (!entry.bytes) numbers.push_back(entry.number);
    for (std::string_view packed = entry.bytes.value_or(""); !packed.empty();)
      numbers.push_back(TakeNumber(packed));
  }
  return numbers;
}

std::vector<std::string_view> Message::All(int field) const {
  std::vector<std::string_view> all;
  for (const Entry& entry : entries_) {
    if (entry.field == field && entry.bytes) all.push_back(*entry.bytes);
  }
  return all;
}

MessageBuilder& MessageBuilder::Number(int field, uint64_t value) {
  AppendVarint(field << 3 | kVarint, bytes_);
  AppendVarint(value, bytes_);
  return *this;
}

MessageBuilder& MessageBuilder::Double(int field, double value) {
  AppendVarint(field << 3 | kEightBytes, bytes_);
  AppendRaw(value, bytes_);
  return *this;
}

MessageBuilder& MessageBuilder::Bytes(int field, std::string_view bytes) {
  AppendVarint(field << 3 | kDelimited, bytes_);
  AppendVarint(bytes.size(), bytes_);
  bytes_.Append(bytes);
  return *this;
}

MessageBuilder& MessageBuilder::Packed(int field, const std::vector<uint64_t>& values) {
  Buffer packed;
  for (const uint64_t value : values) AppendVarint(value, packed);
  return values.empty() ? *this : Bytes(field, packed.view());
}

}  // namespace wharf::orc
