#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"

namespace wharf {

/// Where rows come from.
///
/// Every scan gives the same rows in the same order, from a pipe too. The engine relies on that to
/// start again when a late value changes a type, and to find the row that a server refused.
class Source {
 public:
  virtual ~Source() = default;

  /// Names are unique.
  virtual const Schema& schema() const = 0;
  /// False when the columns have no names of their own, and match a table by position.
  virtual bool HasNames() const = 0;
  /// The default name of the target table; empty if the source suggests none.
  virtual std::string BaseName() const = 0;
  /// What was found out or passed over that the user should hear of.
  virtual std::vector<std::string> Notes() const = 0;

  /// What `Batch::source_bytes` adds up to, where that is known beforehand.
  virtual std::optional<uint64_t> Bytes() const = 0;
  /// Where that is known without a scan.
  virtual std::optional<uint64_t> RowCount() const = 0;
  /// Whether this source reads the file or folder at a path or URL, or would once it exists.
  virtual bool Covers(const std::string& path) const = 0;
  /// The columns whose values come from the names of folders.
  virtual std::vector<std::string> PartitionKeys() const { return {}; }

  /// After `SchemaOutgrown`: finds a schema that holds for the whole input. No scan may be open.
  /// False if that had been done before.
  virtual bool SurveyStructure() { return false; }

  virtual std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const = 0;
};

}  // namespace wharf
