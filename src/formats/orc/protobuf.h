#pragma once

// As much of Protocol Buffers as ORC's footers need.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace wharf::orc {

/// The fields of a message, which point into its padded bytes.
class Message {
 public:
  /// Throws `Damage`.
  explicit Message(std::string_view bytes);

  std::optional<uint64_t> Find(int field) const;
  uint64_t Number(int field) const { return Find(field).value_or(0); }
  /// Of a repeated field, packed or not.
  std::vector<uint64_t> Numbers(int field) const;
  /// The strings or messages of a field.
  std::vector<std::string_view> All(int field) const;

 private:
  struct Entry {
    int field;
    uint64_t number;
    std::optional<std::string_view> bytes;
  };

  std::vector<Entry> entries_;
};

class MessageBuilder {
 public:
  MessageBuilder& Number(int field, uint64_t value);
  MessageBuilder& Double(int field, double value);
  MessageBuilder& Bytes(int field, std::string_view bytes);
  MessageBuilder& Child(int field, const MessageBuilder& child) {
    return Bytes(field, child.view());
  }
  MessageBuilder& Packed(int field, const std::vector<uint64_t>& values);

  std::string_view view() const { return bytes_.view(); }

 private:
  Buffer bytes_;
};

}  // namespace wharf::orc
