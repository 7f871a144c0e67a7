#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"

namespace wharf {

struct Logbook;

/// What a source knows of where its rows come from.
struct Provenance {
  /// A file, by the name that its batches have.
  struct File {
    std::string name;
    /// Changes whenever the file does.
    std::string version;
  };

  /// Rows that one run added to a sheet.
  struct Increment {
    /// Counted from 1.
    uint64_t number;
    /// Tells it from one that got its number in another history, as after a restore.
    std::string token;
    /// Empty if it is not to be delivered yet.
    std::string file;
  };

  /// The same for every run that reads this source, and free of credentials.
  std::string identity;
  /// The source shows all that was there before this moment.
  std::chrono::system_clock::time_point opened_at;
  /// Opening it again would show later changes, as it would not for a pipe.
  bool can_reopen = false;
  std::vector<File> files;
  /// Of an incremental sheet, in order. The earliest may have been deleted.
  std::vector<Increment> increments;
  /// Changes when the sheet starts over.
  std::string epoch;

  /// A database applies `--where` itself, and its rows may commit out of order.
  bool is_database = false;
  /// A database's table, as a sink would call it.
  std::string table;
  std::vector<std::string> primary_key;
  /// Empty, or for each field the column that a sink of the same `system` can create to match.
  std::vector<std::optional<TargetColumn>> native_columns;
  std::string system;
};

/// Where rows come from.
///
/// Every scan gives the same rows in the same order, from a pipe too. The engine relies on that to
/// start again when a late value changes a type, and to find the row that a server refused.
class Source {
 public:
  virtual ~Source() = default;

  /// Names are unique. There are none in an empty source of a format that has no header.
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

  virtual const Provenance& provenance() const {
    static const Provenance kUnknown;
    return kUnknown;
  }
  /// Null unless the run is on a cluster.
  virtual Logbook* logbook() const { return nullptr; }
  /// Whether it must be opened anew before it can be read again.
  virtual bool IsLost() { return false; }

  /// After `SchemaOutgrown`: finds a schema that holds for the whole input. No scan may be open.
  /// False if that had been done before.
  virtual bool SurveyStructure() { return false; }

  /// Only one scan may be open at a time.
  virtual std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const = 0;
};

}  // namespace wharf
