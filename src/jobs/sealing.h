#pragma once

// A stored definition shows `***` for each secret, and the object's `secrets` hold the rest.

#include "catalog/rights.h"

namespace wharf {

/// Takes the secrets out of the definition of `object`, which is in its stored form. A connection's
/// placeholders are looked up now, and their values kept.
///
/// What is given as it is shown keeps the secret of the `earlier` object, unless that could then go
/// to another server. Returns whether the secrets are those of `earlier`.
bool Seal(Catalog& catalog, const Caller& caller, Object& object, const Object& earlier);

/// A text of the definition, as it was given. A connection's secrets are `PlaceholderFor` them.
std::string Unseal(const Catalog& catalog, const Object& object, const std::string& field,
                   const std::string& shown);

/// The location of a connection, with its user and password in it.
std::string LocationOf(const Catalog& catalog, const Object& connection);

}  // namespace wharf
