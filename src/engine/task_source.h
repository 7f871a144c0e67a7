#pragma once

#include "engine/assignment.h"

namespace wharf {

/// The files of one task, with the columns of the whole source and the driver's logbook. Both
/// arguments outlive it.
std::unique_ptr<Source> AsTheDriverSees(const Source& own_files, const Briefing& briefing);

}  // namespace wharf
