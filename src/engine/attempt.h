#pragma once

#include <memory>

#include "engine/batch_converter.h"
#include "engine/driver.h"
#include "engine/filtered_source.h"
#include "engine/increment.h"
#include "engine/lessons.h"
#include "engine/progress.h"
#include "engine/report.h"
#include "engine/sink.h"
#include "engine/source.h"

namespace wharf {

/// One try at an export, from opening the target to committing. Returns false if it left the target
/// untouched and learned something, so that another should follow. `driver` is null on one machine.
bool Attempt(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
             Lessons& lessons, Driver* driver, Progress& progress, Report& report);

}  // namespace wharf
