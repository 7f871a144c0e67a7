#pragma once

#include <expected>

#include "connectors/hive/definition.h"
#include "formats/format_options.h"

namespace wharf::hive {

/// How the files of a table are written, or else why Wharf cannot tell, as in "is a view".
std::expected<WriteOptions, std::string> FormatOf(const Definition& table);

/// Whether a partition has the format of its table.
bool SharesFormat(const Definition& partition, const Definition& table);

/// Gives a table that is yet to be made the format that the user asked for, which is text by
/// default. Throws `Code::kUsage` for one that Hive does not have.
void SetFormat(const WriteOptions& asked, Definition& table);

/// The ROW FORMAT and STORED AS of a table whose format is known.
std::string FormatClause(const Definition& table);

}  // namespace wharf::hive
