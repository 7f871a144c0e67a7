#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "types/batch.h"

namespace wharf::sqlite {

/// One value in one of SQLite's storage classes.
struct Cell {
  union {
    int64_t integer;
    double real;
    const char* bytes;
  };
  int length;
  int storage;  ///< SQLITE_INTEGER and so on.
};

/// Rows that are ready to be handed to SQLite, so that its one thread has nothing else to do.
class CellsPart : public Part {
 public:
  /// `numeric` says which columns store decimals as numbers, not as text.
  static std::unique_ptr<CellsPart> Encode(std::span<const Column> columns,
                                           const std::vector<bool>& numeric);

  CellsPart(size_t rows, size_t bytes, Buffer cells, std::vector<Column> texts)
      : Part(rows, bytes), cells_(std::move(cells)), texts_(std::move(texts)) {}

  /// Row after row.
  const Cell* cells() const { return reinterpret_cast<const Cell*>(cells_.data()); }

 private:
  Buffer cells_;
  std::vector<Column> texts_;  ///< What the cells point into.
};

}  // namespace wharf::sqlite
