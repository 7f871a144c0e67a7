#pragma once

#include <list>
#include <map>

#include "jobs/binding.h"
#include "jobs/run_context.h"

namespace wharf {

/// Computes the sheets of a workbook, import, upload or link as Parquet files. It changes nothing
/// in the catalog.
class SheetMaker {
 public:
  struct Sheet {
    /// What this run has made of it: all its rows, or an increment. It has no file where `stored`
    /// parts stand for it.
    StoredPart made;
    /// Parts that were there before: its earlier increments, or those of its input.
    std::vector<StoredPart> stored;
    RowCounts counts;
    std::vector<std::string> notes;

    // Of an incremental sheet.
    bool is_incremental = false;
    /// Its row of `series` before this run; null if it starts anew.
    Json series;
    /// Of its tracking column.
    std::string position;
    /// Where it has got to in the sheet that it reads: its row of `marks`.
    Catalog::Values mark;
    bool is_read_whole = false;
  };

  /// The files go in `folder`. With `sample_rows` it reads only that many rows of each source, and
  /// knows nothing of earlier runs.
  SheetMaker(RunContext& context, std::filesystem::path folder, uint64_t sample_rows = 0);

  /// Makes those that it needs too, each once.
  Sheet& Make(const std::string& name);
  const std::map<std::string, Sheet>& made() const { return made_; }

  /// What must stay the same for a sheet's increments to go together.
  static Json IdentityOf(Catalog& catalog, const Json& definition);

 private:
  void Resume(const std::string& name, const Json& definition, Sheet& sheet);
  void Query(const std::string& name, const Json& definition, Sheet& sheet);
  std::vector<std::string> FilesFor(const std::string& name, const std::string& input,
                                    bool takes_only_new, Sheet& sheet);
  void Load(const std::string& name, const Json& definition, Sheet& sheet);
  void Bind(const Json& definition, Binding& binding);
  void TakeNew(const std::string& name, const Json& definition, Binding& binding, Sheet& sheet);
  void Export(Binding& binding, Sheet& sheet);
  std::string NewFile() { return folder_ / fmt::format("{}.parquet", files_++); }

  RunContext& context_;
  Catalog& catalog_;
  std::filesystem::path folder_;
  uint64_t sample_rows_;
  Json sheets_;
  /// What all its sheets start from.
  ExportRequest request_;
  std::map<std::string, Sheet> made_;
  std::vector<std::string> in_progress_;
  /// They keep stored parts from being deleted.
  std::list<std::unique_ptr<StoredSheet>> inputs_;
  size_t files_ = 0;
};

}  // namespace wharf
