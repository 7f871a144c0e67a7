#pragma once

// Roles as Qubole has them: by their numbers, and with policies, which become grants. Only an admin
// may call these. No `fields` has nulls.

#include "catalog/rights.h"

namespace wharf::qubole {

Json DescribeRole(Catalog& catalog, const Caller& caller, int64_t id);
Json PageOfRoles(Catalog& catalog, const Caller& caller, const Json& parameters);
/// Makes one if `id` is 0. Returns its id.
int64_t ChangeRole(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields);
int64_t DuplicateRole(Catalog& catalog, const Caller& caller, int64_t id, const Json& fields);

}  // namespace wharf::qubole
