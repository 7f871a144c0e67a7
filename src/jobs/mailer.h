#pragma once

// The mail server: that of wharf.toml, else the one that an admin has saved.

#include "catalog/rights.h"

namespace wharf {

/// `url`, `from`, `user`, `has_password`, and `is_fixed` if wharf.toml has it.
Json DescribeMailServer(const Caller& caller);
/// Takes `url`, `from`, `user` and `password`, which is kept if it is absent and the server and
/// user stay. An empty `url` removes it.
void SaveMailServer(Catalog& catalog, const Caller& caller, const Json& fields);

void SendMail(const Catalog& catalog, const std::string& to, const std::string& subject,
              const std::string& body);

}  // namespace wharf
