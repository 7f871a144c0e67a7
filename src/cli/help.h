#pragma once

#include <string>

namespace wharf::cli {

std::string MainHelp();
std::string ExportHelp();
std::string InspectHelp();

}  // namespace wharf::cli
