#pragma once

#include "catalog/rights.h"

namespace wharf {

struct DownloadFormat {
  /// As the parameter `format` has it, and the ending of the file's name.
  std::string_view name;
  std::string_view media_type;
};

/// csv, zip, tdsx, xlsx, parquet or json. Throws `Code::kUsage`.
const DownloadFormat& DownloadFormatNamed(std::string_view name);

/// Writes a stored sheet to a file, or for "-" to standard output. Returns how many rows.
///
/// The order has `object`, `sheet`, `run`, `format`, `first`, `date_pattern`, `time_zone`,
/// `separator` and `decimal_mark`. With `plain` it is for a program, not a spreadsheet: values are
/// in their standard text, and there is no limit.
uint64_t Download(Catalog& catalog, const Caller& caller, const Json& order,
                  const std::string& file);

/// The most rows of a download; 0 for any number.
uint64_t DownloadLimit();

}  // namespace wharf
