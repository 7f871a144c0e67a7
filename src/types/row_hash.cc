#include "types/row_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "types/render.h"

namespace wharf {
namespace {

template <typename BytesOf>
void Mix(const Column& column, std::span<uint64_t> hashes, BytesOf bytes_of) {
  for (size_t row = 0; row < hashes.size(); ++row) {
    const std::string_view bytes = column.IsNull(row) ? "" : bytes_of(row);
    // As a seed the earlier hash would only be added to a short value, so the two are hashed anew.
    const std::array<uint64_t, 2> both = {
        hashes[row], column.IsNull(row) ? 0 : XXH3_64bits(bytes.data(), bytes.size())};
    hashes[row] = XXH3_64bits(both.data(), sizeof both);
  }
}

/// Of each value's first `kBytes`.
template <typename Value, size_t kBytes = sizeof(Value)>
void MixFixed(const Column& column, std::span<uint64_t> hashes) {
  Mix(column, hashes, [values = column.Values<char>()](size_t row) {
    return std::string_view(values + row * sizeof(Value), kBytes);
  });
}

}  // namespace

uint64_t HashText(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void MixIntoHashes(const Column& column, std::span<uint64_t> hashes) {
  switch (column.type.kind) {
    case Kind::kBoolean:
      return MixFixed<uint8_t>(column, hashes);
    case Kind::kDate:
      return MixFixed<int32_t>(column, hashes);
    case Kind::kInteger:
    case Kind::kFloat:
      return MixFixed<int64_t>(column, hashes);
    case Kind::kDecimal:
      return MixFixed<Int128>(column, hashes);
    case Kind::kTime:
    case Kind::kTimestamp:
    case Kind::kInstant:
      return MixFixed<Moment, sizeof(int64_t) + sizeof(int32_t)>(column, hashes);
    default:
      const Column text = column.type.IsStoredAsText() ? column : Render(column);
      Mix(text, hashes, [&](size_t row) { return text.Text(row); });
  }
}

}  // namespace wharf
