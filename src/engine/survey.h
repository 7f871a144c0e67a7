#pragma once

#include <vector>

#include "engine/mapping.h"
#include "engine/pipeline.h"
#include "engine/progress.h"
#include "engine/source.h"
#include "types/inference.h"

namespace wharf {

/// What is known of the types and spellings of a source's untyped text.
///
/// They must hold for the whole input, yet reading it twice would double the cost of most runs. So
/// a run starts from the first batch and has each later one confirmed. Only if one is not does it
/// survey everything and start again.
class Survey {
 public:
  Survey(const Source& source, const Mapping& mapping, const ExportRequest& request);

  /// Reads the first batch, or everything if that leaves a column ambiguous.
  void ReadSample(const Resources& resources, Progress& progress);
  /// Throws `Code::kAmbiguous` if a column that is not nested is so even then.
  void ReadAll(const Resources& resources, Progress& progress);
  /// The same for any column. A nested one matters only if it does not stay JSON text.
  void RefuseAmbiguity(size_t source_index) const;

  /// Follows a reading. Whether 1.234 is a thousand may show only in columns that were not looked
  /// at, or in rows of `whole` that the surveyed source leaves out.
  void WeighTheRest(const Source& whole, const Resources& resources, Progress& progress);

  /// Whether the conclusions hold for `batch` too. `failed` says which source columns had values
  /// that did not convert; where only a spelling is sought, the others need no look.
  /// `Inferred::is_plain_float` counts only if the run `keeps_digits` of some column. Thread-safe.
  bool Confirms(const Batch& batch, const std::vector<bool>& failed, bool keeps_digits) const;

  bool SawValues(size_t source_index) const { return profiles_[source_index].seen != 0; }
  const Inferred& Of(size_t source_index) const { return inferred_[source_index]; }

 private:
  Survey(const Source& source, std::vector<TextColumnRules> rules);

  void ProfileFirstBatch(const Resources& resources);
  void ProfileAll(const Resources& resources, Progress& progress);
  std::vector<TextProfile> Profile(const Batch& batch, size_t threads) const;
  bool AssumesPoint(size_t source_index) const;
  ScanOptions ScanFor(const Resources& resources) const;
  bool IsAmbiguous() const;

  const Source& source_;
  // One of each for every field of the source.
  std::vector<TextColumnRules> rules_;
  std::vector<TextProfile> profiles_;
  std::vector<Inferred> inferred_;
  bool complete_ = false;
};

}  // namespace wharf
