#pragma once

#include <memory>

#include "engine/batch_converter.h"
#include "engine/filtered_source.h"
#include "engine/increment.h"
#include "engine/progress.h"
#include "engine/report.h"
#include "engine/sink.h"
#include "engine/source.h"

namespace wharf {

/// What earlier attempts at the same request have shown. It only grows, which bounds the attempts.
struct Lessons {
  bool survey_all = false;
  bool keep_nanos = false;
  bool careful = false;
  bool one_thread = false;
  RefusedValues refused_values;
  IncrementLessons increment;
  /// When the position was saved that the source was last opened anew for.
  int64_t moved_at = 0;
};

/// One try at an export, from opening the target to committing. Returns false if it left the target
/// untouched and learned something, so that another should follow.
bool Attempt(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
             Lessons& lessons, Progress& progress, Report& report);

}  // namespace wharf
