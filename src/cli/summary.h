#pragma once

// Results as text for people.

#include <string>

#include "engine/inspect.h"
#include "engine/report.h"

namespace wharf::cli {

std::string DescribePlan(const Plan& plan);
/// The counts and notes of a run that succeeded, or the error of one that did not.
std::string DescribeReport(const Report& report);
std::string DescribeInspection(const Inspection& inspection);

}  // namespace wharf::cli
