#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/error.h"
#include "types/mark.h"

namespace wharf {

/// Some of a target's rows, to be counted.
struct Census {
  /// Those whose value in this column is at least `least`; all of them if it is empty.
  std::string column;
  Axis axis = Axis::kNumber;
  Mark least;
  /// There is no need to count on past this.
  uint64_t rows = UINT64_MAX;

  bool operator==(const Census&) const = default;
};

/// Thrown where another run has saved a position since this one read its source or claimed it.
class PositionMoved : public Error {
 public:
  PositionMoved() : Error(Code::kUnavailable, "another run has moved the position") {}
};

/// Where a target keeps the positions of incremental exports. An export calls, in this order:
///
///   Sink::Open -> Claim -> (Holds, Count)* -> ... Load::Finish -> (Evidence, Count)* -> Save ->
///   Load::Commit
class PositionStore {
 public:
  virtual ~PositionStore() = default;

  /// The table that the sink has opened; empty if the store serves nothing else.
  virtual std::string Subject() const = 0;

  /// Returns the position's text. Where it can, it first waits for other runs that have claimed it.
  virtual std::optional<std::string> Claim(const std::string& name) = 0;
  /// The text commits with the load. Throws `PositionMoved` unless the claimed one is still there.
  virtual void Save(const std::string& text) = 0;

  /// At most `census.rows`. After `Load::Finish` it includes the rows staged, and a store that
  /// cannot count those takes the census at its word.
  virtual uint64_t Count(const Census& census) = 0;
  /// A quicker way to tell that the rows just staged are still there. Empty if there is none.
  virtual std::string Evidence() const { return ""; }
  virtual bool Holds(const std::string& /*evidence*/) { return false; }

  /// For a load that replaces the rows, in place of `Save`: the positions whose text `is_void` go
  /// when it commits.
  virtual void Void(const std::function<bool(const std::string&)>& is_void) = 0;

  // In place of an export.

  /// By name.
  virtual std::map<std::string, std::string> List() = 0;
  /// Follows `List`.
  virtual void Forget(std::span<const std::string> names) = 0;
};

}  // namespace wharf
