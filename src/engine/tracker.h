#pragma once

#include "engine/increment.h"

namespace wharf {

/// The increment of `--track`. Under append, the columns `key` of the source tell its rows apart;
/// if there are none, all that are exported do.
std::unique_ptr<Increment> Track(const IncrementSetting& setting, const Mapping& mapping,
                                 std::vector<size_t> key);

}  // namespace wharf
