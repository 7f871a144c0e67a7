#pragma once

#include <functional>
#include <memory>

#include "engine/cluster.h"
#include "engine/request.h"
#include "engine/sink.h"
#include "engine/source.h"

namespace wharf {

/// The tables of `--tables`, as they were at one moment.
struct TableSet {
  struct Table {
    std::string name;
    /// The indexes of those that its foreign keys point at.
    std::vector<size_t> parents;
  };

  std::vector<Table> tables;
  /// With `later`, it and the tables that follow show a new moment.
  std::function<std::unique_ptr<Source>(size_t index, const ExportRequest&, bool later)> open;
};

/// How the engine reaches the two ends of a request, which must outlive what these return.
struct Connectors {
  std::function<std::unique_ptr<Source>(const ExportRequest&)> open_source;
  /// Does not wait for the target, so that connecting overlaps with opening the source.
  std::function<std::unique_ptr<Sink>(const ExportRequest&)> make_sink;
  std::function<TableSet(const ExportRequest&)> open_tables;
  /// Points a request for many tables at the place of one: a table, or a folder within the target.
  std::function<void(const std::string& table, ExportRequest&)> aim_at_table;
  /// Starts nothing yet.
  std::function<std::unique_ptr<Cluster>(const ExportRequest&)> open_cluster;
};

}  // namespace wharf
