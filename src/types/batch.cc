#include "types/batch.h"

#include <algorithm>

namespace wharf {

void Batch::Keep(std::span<const uint32_t> kept, std::vector<MalformedRecord> records) {
  if (kept.size() == rows) return;
  malformed.append_range(std::move(records));
  std::ranges::stable_sort(malformed, {}, &MalformedRecord::line);
  std::vector<uint64_t> kept_lines(kept.size());
  std::ranges::transform(kept, kept_lines.begin(), [&](uint32_t row) { return Line(row); });
  lines = std::move(kept_lines);
  for (Column& column : columns) column = column.Take(kept);
  rows = kept.size();
}

}  // namespace wharf
