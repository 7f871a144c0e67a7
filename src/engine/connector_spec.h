#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/connectors.h"

namespace wharf {

/// All that the rest of Wharf knows about one kind of location. Each connector's folder declares
/// one, and `connectors/registry` lists them.
///
/// A `location` has its placeholders expanded, so it may hold secrets. The request outlives what is
/// made from it.
struct ConnectorSpec {
  template <typename Result>
  using Opener = std::function<Result(const std::string& location, const ExportRequest&)>;

  /// As in "--call does not apply to SQLite".
  std::string_view name;
  /// Whether a location holds tables, as opposed to being one.
  bool is_database = false;

  // Which locations are its own. One of these is enough.

  /// In lower case. Messages list the `schemes`, but not their `aliases`.
  std::vector<std::string_view> schemes;
  std::vector<std::string_view> aliases;
  /// For what a list cannot say. `scheme` is empty for a path.
  bool (*claims)(std::string_view scheme, const std::string& location) = nullptr;
  /// For a syntax of its own. It is asked before the text is taken for a URL or a path.
  bool (*is_connection_string)(std::string_view text) = nullptr;
  /// For a kind of file that is only written. It is asked about a target that is plain files.
  Opener<bool> claims_target_file;

  // As a source. Each is empty where that cannot be done.

  Opener<std::unique_ptr<Source>> open_source;
  Opener<TableSet> open_tables;
  /// Those of the default schema.
  Opener<std::vector<std::string>> list_tables;

  // As a target.

  /// An option that any connector lists here is refused for those that do not.
  std::vector<std::string_view> target_options;
  /// Required. Does not wait for the target.
  Opener<std::unique_ptr<Sink>> make_sink;
  /// As `Connectors::aim_at_table`. Null if it cannot be the target of `--tables`.
  void (*aim_at_table)(const std::string& table, ExportRequest&) = nullptr;
  /// Whether this location, unlike others of its kind, has room for one table only.
  bool (*is_one_table)(const std::string& location) = nullptr;

  /// Signs in, or looks whether the location is there, and throws what goes wrong. The request is a
  /// dry run with the location at both ends. Required, unless it only claims target files.
  std::function<void(const std::string& location, ExportRequest&)> probe;
};

}  // namespace wharf
