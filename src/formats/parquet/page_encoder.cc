#include "formats/parquet/page_encoder.h"

#include <arrow/util/crc32.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formats/arrow/arrow_status.h"
#include "formats/arrow/codecs.h"
#include "formats/arrow/to_arrow.h"
#include "formats/varint.h"

namespace wharf {
namespace {

constexpr size_t kGroup = 8;

/// Appends eight values of `width` bits each, lowest first.
template <typename T>
void AppendGroup(const T* values, int width, Buffer& out) {
  const auto four = [&](const T* some) {
    return uint64_t{some[0]} | uint64_t{some[1]} << width | uint64_t{some[2]} << 2 * width |
           uint64_t{some[3]} << 3 * width;
  };
  const UInt128 bits = four(values) | UInt128{four(values + 4)} << 4 * width;
  std::memcpy(out.Room(sizeof bits), &bits, sizeof bits);
  out.Resize(out.size() + width);
}

/// Parquet's mix of repeated values and groups of packed ones.
template <typename T>
void AppendRuns(std::span<const T> values, int width, Buffer& out) {
  constexpr int kMostGroups = 63;  // So that their header is one byte.
  const auto repeats_at = [&](size_t at) {
    return at + kGroup < values.size() &&
           std::memcmp(&values[at], &values[at + 1], kGroup * sizeof(T)) == 0;
  };
  for (size_t at = 0; at < values.size();) {
    if (repeats_at(at)) {
      const size_t start = at;
      while (repeats_at(at)) at += kGroup;
      while (at < values.size() && values[at] == values[start]) ++at;
      AppendVarint((at - start) << 1, out);
      out.Append({reinterpret_cast<const char*>(&values[start]), (width + 7U) / 8});
      continue;
    }
    const size_t header = out.size();
    out.Append('\0');
    int groups = 0;
    for (; groups < kMostGroups && at < values.size() && !repeats_at(at); ++groups, at += kGroup) {
      if (at + kGroup <= values.size()) [[likely]] {
        AppendGroup(&values[at], width, out);
      } else {
        std::array<T, kGroup> last{};
        std::ranges::copy(values.subspan(at), last.begin());
        AppendGroup(last.data(), width, out);
      }
    }
    out.data()[header] = static_cast<char>(groups << 1 | 1);
  }
}

void AppendLevels(const Buffer& levels, unsigned highest, Buffer& out) {
  if (highest == 0) return;
  const size_t start = out.size();
  AppendRaw<uint32_t>(0, out);
  AppendRuns<uint8_t>({reinterpret_cast<const uint8_t*>(levels.data()), levels.size()},
                      std::bit_width(highest), out);
  const auto size = static_cast<uint32_t>(out.size() - start - sizeof(uint32_t));
  std::memcpy(out.data() + start, &size, sizeof size);
}

/// Appends 32-bit fields with consecutive numbers, in Thrift's compact protocol.
void AppendFields(std::initializer_list<int64_t> values, Buffer& out) {
  for (const int64_t value : values) {
    out.Append('\x15');
    AppendVarint(Zigzag(value), out);
  }
}

}  // namespace

void Pages::Append(const Pages& more) {
  bytes.Append(more.bytes.view());
  count += more.count;
  uncompressed_size += more.uncompressed_size;
}

PageEncoder::PageEncoder(arrow::Compression::type compression)
    : codec_(Unwrap(arrow::util::Codec::Create(compression))) {}

void PageEncoder::StartWithLevels(const parquet::ColumnDescriptor& leaf, const LeafValues& values) {
  body_.Resize(0);
  AppendLevels(values.repetitions, leaf.max_repetition_level(), body_);
  AppendLevels(values.definitions, leaf.max_definition_level(), body_);
}

void PageEncoder::AppendPlainPage(const parquet::ColumnDescriptor& leaf, const LeafValues& values,
                                  Pages& out) {
  StartWithLevels(leaf, values);
  if (leaf.physical_type() == parquet::Type::BOOLEAN) {
    AppendBits(reinterpret_cast<const uint8_t*>(values.plain.data()), values.count, false, body_);
  } else {
    body_.Append(values.plain.view());
  }
  Seal(Content::kPlain, values.definitions.size(), body_.view(), out);
}

void PageEncoder::AppendIndexPage(const parquet::ColumnDescriptor& leaf, const LeafValues& values,
                                  std::span<const uint16_t> indexes, size_t entries, Pages& out) {
  StartWithLevels(leaf, values);
  const int width = std::bit_width(std::max<size_t>(entries, 2) - 1);
  body_.Append(static_cast<char>(width));
  AppendRuns(indexes, width, body_);
  Seal(Content::kIndexes, values.definitions.size(), body_.view(), out);
}

void PageEncoder::AppendDictionaryPage(const Dictionary& dictionary, Pages& out) {
  Seal(Content::kDictionary, dictionary.size(), dictionary.plain(), out);
}

void PageEncoder::Seal(Content content, size_t entries, std::string_view body, Pages& out) {
  using parquet::Encoding;
  using parquet::PageType;
  const std::string_view stored = codec_ == nullptr ? body : Compress(*codec_, body, compressed_);
  if (std::max({body.size(), stored.size(), entries}) > INT32_MAX)
    throw Error(Code::kLimit, "one column of one batch grew past 2 GiB");

  const size_t start = out.bytes.size();
  const bool is_dictionary = content == Content::kDictionary;
  AppendFields({is_dictionary ? PageType::DICTIONARY_PAGE : PageType::DATA_PAGE, std::ssize(body),
                std::ssize(stored),
                static_cast<int32_t>(arrow::internal::crc32(0, stored.data(), stored.size()))},
               out.bytes);
  // The header of the page's own kind is a struct in field 7 or 5.
  out.bytes.Append(is_dictionary ? '\x3C' : '\x1C');
  AppendFields({static_cast<int64_t>(entries),
                content == Content::kIndexes ? Encoding::RLE_DICTIONARY : Encoding::PLAIN},
               out.bytes);
  if (!is_dictionary) AppendFields({Encoding::RLE, Encoding::RLE}, out.bytes);
  AppendRaw<uint16_t>(0, out.bytes);  // Ends both structs.
  out.uncompressed_size += static_cast<int64_t>(out.bytes.size() - start + body.size());
  out.bytes.Append(stored);
  ++out.count;
}

}  // namespace wharf
