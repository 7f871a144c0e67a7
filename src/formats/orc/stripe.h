#pragma once

#include <map>
#include <string>

#include "formats/orc/file_tail.h"

namespace wharf::orc {

/// The streams of one stripe, for one thread.
class Stripe {
 public:
  struct ColumnEncoding {
    bool has_dictionary;
    bool is_version_2;
    uint64_t dictionary_size;
  };

  Stripe(FileWindow file, const FileTail& tail, const StripeExtent& extent);
  Stripe(const Stripe&) = delete;
  Stripe& operator=(const Stripe&) = delete;

  const FileTail& tail() const { return tail_; }
  /// The zone of the machine that wrote it; empty if it does not say.
  const std::string& time_zone() const { return time_zone_; }

  ColumnEncoding EncodingOf(const TypeNode& column) const;
  bool Has(const TypeNode& column, StreamKind kind) const;
  /// It lives as long as the stripe. One that the stripe lacks is empty.
  ByteStream& Stream(const TypeNode& column, StreamKind kind);

 private:
  FileWindow file_;
  const FileTail& tail_;
  BlockCodec codec_;
  std::string time_zone_;
  std::vector<ColumnEncoding> encodings_;
  std::map<std::pair<uint64_t, StreamKind>, ByteStream> streams_;
};

}  // namespace wharf::orc
