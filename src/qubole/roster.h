#pragma once

#include <span>

#include "catalog/rights.h"

namespace wharf::qubole {

/// How groups or roles are shown, which only an admin may see.
struct Roster {
  /// `group` or `role`.
  std::string_view noun;
  /// Selects all of them, each with an `id`.
  std::string_view query;
  /// The columns of the query that hold JSON.
  std::span<const char* const> lists;

  Json Describe(Catalog& catalog, const Caller& caller, int64_t id) const;
  Json Page(Catalog& catalog, const Caller& caller, const Json& parameters) const;
};

}  // namespace wharf::qubole
