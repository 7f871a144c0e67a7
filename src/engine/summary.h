#pragma once

// Results as text for people.

#include <string>

#include "engine/inspect.h"
#include "engine/report.h"
#include "engine/state.h"

namespace wharf {

std::string DescribePlans(const Report& report);
/// The counts and notes of a run that succeeded, or the error of one that did not.
std::string DescribeReport(const Report& report);
std::string DescribeInspection(const Inspection& inspection);

std::string DescribeState(const State& state);

}  // namespace wharf
