#pragma once

// Groups as Qubole has them, by their numbers. Only an admin may call these. No `fields` has nulls.

#include "catalog/rights.h"

namespace wharf::qubole {

Json DescribeGroup(Catalog& catalog, const Caller& caller, int64_t id);
Json PageOfGroups(Catalog& catalog, const Caller& caller, const Json& parameters);
/// Makes one if `id` is 0. Returns its id.
int64_t ChangeGroup(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields);
int64_t DuplicateGroup(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields);

}  // namespace wharf::qubole
