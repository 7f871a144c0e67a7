#pragma once

#include "base/clock.h"

struct JSContext;

namespace wharf::qubole {

/// Gives a context the function `moment`, for which it is `now`, and `Qubole_nominal_time`. `now`
/// must outlive it.
void AddMoment(JSContext* context, const Time& now);

}  // namespace wharf::qubole
