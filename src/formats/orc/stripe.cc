#include "formats/orc/stripe.h"

#include "formats/damage.h"
#include "formats/orc/protobuf.h"

namespace wharf::orc {

Stripe::Stripe(FileWindow file, const FileTail& tail, const StripeExtent& extent)
    : file_(std::move(file)), tail_(tail), codec_(tail.compression, tail.block_size) {
  const uint64_t end = extent.offset + extent.streams_size;
  const Buffer bytes = ByteStream(file_, end, extent.footer_size, codec_).Rest(kLargestFooter);
  const Message footer(bytes.view());
  for (const std::string_view zone : footer.All(StripeFooterField::kTimeZone)) time_zone_ = zone;

  uint64_t offset = extent.offset;
  for (const std::string_view described : footer.All(StripeFooterField::kStreams)) {
    const Message stream(described);
    const uint64_t kind = stream.Number(StreamField::kKind);
    const uint64_t column = stream.Number(StreamField::kColumn);
    const uint64_t size = stream.Number(StreamField::kLength);
    if (size > end - offset || column >= tail.column_count)
      throw Damage("a stream lies outside its stripe");
    if (kind < kStreamKinds && size > 0 &&
        !streams_.try_emplace({column, static_cast<StreamKind>(kind)}, file_, offset, size, codec_)
             .second) {
      throw Damage("a stripe has a stream twice");
    }
    offset += size;
  }
  if (offset != end) throw Damage("a stripe's streams do not fill it");

  for (const std::string_view described : footer.All(StripeFooterField::kEncodings)) {
    const Message encoding(described);
    const uint64_t kind = encoding.Number(EncodingField::kKind);
    if (kind > std::to_underlying(Encoding::kDictionaryV2))
      throw Damage("an encoding is not one of ORC's");
    encodings_.push_back({kind % 2 == std::to_underlying(Encoding::kDictionary),
                          kind >= std::to_underlying(Encoding::kDirectV2),
                          encoding.Number(EncodingField::kDictionarySize)});
  }
}

Stripe::ColumnEncoding Stripe::EncodingOf(const TypeNode& column) const {
  if (column.id >= encodings_.size()) throw Damage("a stripe lacks a column");
  return encodings_[column.id];
}

bool Stripe::Has(const TypeNode& column, StreamKind kind) const {
  return streams_.contains({column.id, kind});
}

ByteStream& Stripe::Stream(const TypeNode& column, StreamKind kind) {
  return streams_.try_emplace({column.id, kind}, file_, 0, 0, codec_).first->second;
}

}  // namespace wharf::orc
