#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/connectors.h"

namespace wharf {

/// The positions that `wharf state` has found, or reset.
struct State {
  struct Entry {
    std::string name;
    std::string table;
    std::string source;
    /// Empty under `--changes`.
    std::string column;
    std::optional<std::string> value;
    std::string saved_at;
    /// Why the rest cannot be told; empty if it can.
    std::string fault;
  };

  std::vector<Entry> positions;
  bool was_reset = false;

  /// One line.
  std::string ToJson() const;
};

/// The positions of the request's target: all, or those of its `--name` and `--table`.
State ShowState(ExportRequest request, const Connectors& connectors);
/// Forgets them. Without `all`, there must be exactly one.
State ResetState(ExportRequest request, const Connectors& connectors, bool all);

}  // namespace wharf
