#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/packed.h"

namespace wharf {

/// What the driver of a cluster has found out by reading the source, in the order in which it
/// planned. A task plans by the same steps, and takes each finding from here.
struct Logbook {
  std::vector<std::string> entries;
  /// In a task: the entry that comes next.
  std::optional<size_t> next;
};

/// Sets `finding` by calling `read`, or as the driver did. There is no logbook on one machine.
template <typename Finding, typename Read>
void FindOut(Logbook* logbook, Finding& finding, Read read) {
  if (logbook != nullptr && logbook->next)
    return Unpack(logbook->entries.at((*logbook->next)++), finding);
  read();
  if (logbook != nullptr) logbook->entries.push_back(Pack(finding));
}

}  // namespace wharf
