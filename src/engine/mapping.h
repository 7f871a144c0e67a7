#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/request.h"
#include "engine/sink.h"
#include "engine/source.h"
#include "types/target_column.h"

namespace wharf {

/// One column of the source on its way to the target.
struct MappedColumn {
  enum class Role : uint8_t { kValue, kOrder, kDeleteFlag };

  size_t source_index = 0;
  /// After any `--rename`.
  std::string name;
  /// From `--type`.
  std::optional<FieldType> declared;
  bool required = false;
  /// The column of an existing target that it goes to.
  std::optional<TargetColumn> existing;
  /// The other roles only steer the delivery, and are not stored.
  Role role = Role::kValue;
  bool is_key = false;
  /// Its place in `--key`.
  size_t key_position = 0;
  /// From `--order-by`.
  bool orders = false;
};

struct Mapping {
  /// Those that are stored come first.
  std::vector<MappedColumn> columns;
  /// The column of an existing target that `--error-column` names.
  std::optional<TargetColumn> error_column;
  /// The names are neither the source's own nor the user's.
  bool by_position = false;

  /// Applies the options that choose, name and type columns, and give them roles.
  static Mapping Select(const Source& source, const ExportRequest& request);

  /// Every column of the source, exported or not, once for each name that it has.
  static std::vector<MappedColumn> Available(const Source& source, const ExportRequest& request);

  /// Pairs each column with one of `target`, and throws unless the two fit together.
  void MatchTo(const ExistingTarget& target, const std::string& target_name,
               const ExportRequest& request);
};

}  // namespace wharf
