#pragma once

#include <string>

#include "types/target_column.h"

namespace wharf::mysql {

/// The collation of utf8mb4 under which only identical texts are equal. Under utf8mb4_bin, trailing
/// spaces do not count.
std::string_view ExactCollation(bool is_mariadb);

/// The column that holds `field` exactly. The `key_columns` of a key share the bytes of one index.
TargetColumn NewColumn(const Field& field, size_t key_columns, bool is_mariadb);

}  // namespace wharf::mysql
