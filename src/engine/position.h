#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/position_store.h"

namespace wharf {

/// For each tracking value, the hashes of the rows that were sent with it, sorted.
using Window = std::map<Mark, std::vector<uint64_t>>;

/// What an incremental export has delivered so far. docs/incremental.md describes the stored form.
struct Position {
  std::string table;
  std::string source;
  std::chrono::sys_time<std::chrono::microseconds> saved_at;
  /// What the target held then.
  Census witness = {.rows = 0};
  std::string evidence;

  // Under `--track`.

  /// Empty under `--changes`.
  std::string column;
  /// Absent until there is a value.
  std::optional<Axis> axis;
  /// The greatest value so far.
  std::optional<Mark> value;
  /// Rows below it are not looked at. Those from it on have been sent if they are in `window`.
  std::optional<Mark> floor;
  Window window;
  /// The source columns of those hashes, and whether they are a key.
  std::vector<std::string> hashed_columns;
  bool hashes_key = false;
  /// Stamps, sorted, of the files whose rows are all below the floor, and of those that reach it.
  std::vector<uint64_t> files_behind;
  std::vector<uint64_t> files_at_floor;

  /// Under `--changes`: tells the record of what was sent from those of other runs. For the
  /// increments of a sheet: its epoch, and the token of the last.
  std::string record;

  bool operator==(const Position&) const = default;

  /// ASCII on one line.
  std::string ToText() const;
  /// Throws for a text that is damaged or of a later format. `name` is for that message.
  static Position FromText(const std::string& text, const std::string& name);
  /// The value's text, if there is one.
  std::optional<std::string> ValueText() const;
};

}  // namespace wharf
