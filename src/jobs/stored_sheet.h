#pragma once

#include "base/file.h"
#include "catalog/objects.h"
#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// One Parquet file: a whole sheet as one run left it, or an increment.
struct StoredPart {
  /// Absolute.
  std::string file;
  uint64_t rows = 0;
  /// Each with its `name` and `type`.
  Json columns;
  int64_t run = 0;
  /// 0 unless it is an increment.
  int64_t number = 0;
  /// Of that run, in milliseconds since 1970.
  int64_t started_at = 0;
};

/// Looks at a file that has just been written.
StoredPart DescribePart(const std::string& file);

/// The rows of these parts. `columns` serve where there are none. Messages call it `name`.
std::unique_ptr<Source> OpenParts(std::span<const StoredPart> parts, const Json& columns,
                                  const std::string& name, Provenance provenance = {});

/// The name of a kept sheet, or if `sheet` is empty, that of the only one. Throws if there is none.
std::string KeptSheet(const Object& object, const std::string& sheet);

/// Takes a flock(2) of the object's data. Readers share it, and nothing is deleted without it
/// alone. Nothing if `LOCK_NB` found it taken.
std::optional<File> LockData(const Catalog& catalog, int64_t object, int operation);

/// What is stored of one sheet. Its files stay for as long as this lives.
class StoredSheet {
 public:
  /// Where a sheet that takes increments has got to.
  struct Cursor {
    /// The last one that was taken whole.
    int64_t number = 0;
    /// Taken of the next.
    uint64_t rows = 0;
  };

  StoredSheet(Catalog& catalog, Object object, std::string sheet);

  const Object& object() const { return object_; }
  const std::string& sheet() const { return sheet_; }
  /// As in "sheet:/sales/daily/totals".
  std::string Name() const;

  /// Its row of `series`; null unless it has run as an incremental sheet.
  const Json& series() const { return series_; }
  const std::vector<StoredPart>& increments() const { return increments_; }

  /// All of it, as of the latest result or that of `run`. Throws if that is not there, or not
  /// whole.
  std::vector<StoredPart> Whole(int64_t run = 0) const;
  std::unique_ptr<Source> Open(std::span<const StoredPart> parts) const;
  /// With the `Provenance::increments`, of which those after `last` wait.
  std::unique_ptr<Source> OpenIncrements(int64_t last) const;

  /// The end of what lies past `from` and comes before the first row that `when` holds back.
  Cursor Admitted(Cursor from, const std::string& when, const ExportRequest& request) const;

 private:
  Provenance ProvenanceOf(std::span<const StoredPart> parts) const;
  std::vector<StoredPart> Select(const std::string& condition, int64_t value) const;

  Catalog& catalog_;
  Object object_;
  std::string sheet_;
  std::optional<File> lock_;
  Json series_;
  std::vector<StoredPart> increments_;
};

}  // namespace wharf
