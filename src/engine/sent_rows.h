#pragma once

#include "engine/increment.h"
#include "engine/trailing_window.h"

namespace wharf {

/// The rows that a position remembers, and how many of each a run has met again.
class SentRows {
 public:
  /// Those of one mark.
  struct Group {
    std::span<const uint64_t> hashes;
    /// At the first of equal hashes: how often that row was met.
    std::vector<uint32_t> met;
    /// Other rows with this mark.
    uint64_t strangers = 0;
  };

  /// A row of the source that has the mark of a group.
  struct Encounter {
    Mark mark;
    /// Absent for a stranger.
    std::optional<size_t> index;
    RowId row;
  };

  /// The window must outlive it.
  explicit SentRows(const Window& window);

  /// Thread-safe. Nothing if no row with that mark was sent.
  std::optional<Encounter> Find(const Mark& mark, uint64_t hash, RowId row);
  /// In source order. False if the row has now been met more often than it was sent.
  bool Count(const Encounter& encounter);

  /// Calls `visit` for each row that was not met, with its group.
  void ForEachMissing(
      const std::function<void(const Mark&, uint64_t hash, const Group&)>& visit) const;

 private:
  std::map<Mark, Group> groups_;
};

}  // namespace wharf
