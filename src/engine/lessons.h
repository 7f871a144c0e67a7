#pragma once

#include "engine/batch_converter.h"
#include "engine/increment.h"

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
  /// `Source::SurveyStructure` has been called.
  bool knows_structure = false;
};

}  // namespace wharf
