#include "formats/format.h"

namespace wharf {

std::string_view BytesPart::Rows(size_t begin, size_t end) const {
  const auto start_of = [&](size_t row) -> size_t { return row == 0 ? 0 : row_ends_[row - 1]; };
  return All().substr(start_of(begin), start_of(end) - start_of(begin));
}

}  // namespace wharf
