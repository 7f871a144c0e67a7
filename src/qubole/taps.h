#pragma once

// Qubole's data stores, which are the connections to databases, by their numbers.

#include "catalog/rights.h"

namespace wharf::qubole {

/// Nothing if the caller may not view it.
std::optional<Object> FindTap(Catalog& catalog, const Caller& caller, int64_t number);
/// Throws `Code::kNotFound`.
Object LoadTap(Catalog& catalog, const Caller& caller, int64_t number);

Json DescribeTap(Catalog& catalog, const Object& connection);
Json ListTaps(Catalog& catalog, const Caller& caller, const Json& parameters);
/// Changes the `earlier` connection, or makes one. `fields` has no nulls.
Object SaveTap(Catalog& catalog, const Caller& caller, const Json& fields,
               const std::optional<Object>& earlier);

}  // namespace wharf::qubole
