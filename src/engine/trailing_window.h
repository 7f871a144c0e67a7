#pragma once

#include <deque>

#include "engine/position.h"

namespace wharf {

/// A hash of each row, which is stored with positions and so must never change. Values that have
/// the same standard text count as equal, and so do numbers that differ in trailing zeros.
std::vector<uint64_t> LastingHashes(std::span<const Column> columns);

/// Finds the rows with the greatest marks. Rows that share a mark stay or go together.
///
/// Marks mostly rise, so rows are held unhashed for a while, in which most fall behind.
class TrailingWindow {
 public:
  /// Rows of one batch.
  struct Rows {
    std::vector<Mark> marks;
    /// What is hashed.
    std::vector<Column> columns;
    Mark lowest;
    Mark highest;

    /// Requires a row.
    Rows(std::vector<Mark> row_marks, std::vector<Column> hashed);
    size_t Bytes() const;
  };

  /// Keeps at least `size` rows where there are as many, in about `memory` bytes.
  TrailingWindow(size_t size, size_t memory) : size_(size), memory_(memory) {}

  void Add(Rows rows);
  void Add(const Mark& mark, uint64_t hash);

  /// Throws `Code::kLimit` if the rows did not fit. Sets the `floor` where rows have fallen behind.
  Window Finish(std::optional<Mark>& floor);

 private:
  void RaiseFloor(const Mark& mark);
  void DropHeldBehind();
  void HashHeld();
  void Trim();

  size_t size_;
  size_t memory_;
  std::optional<Mark> floor_;
  std::deque<Rows> held_;
  Window window_;
  size_t hashes_ = 0;
  /// The greatest mark of which rows were left out for lack of memory.
  std::optional<Mark> overflow_;
};

}  // namespace wharf
