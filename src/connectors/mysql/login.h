#pragma once

#include <mysql.h>

#include <memory>

#include "connectors/mysql/address.h"

namespace wharf::mysql {

struct CloseHandle {
  void operator()(MYSQL* handle) const { mysql_close(handle); }
};
using Handle = std::unique_ptr<MYSQL, CloseHandle>;

/// Connects and logs in, which cannot be interrupted. The server gets no local file that it asks
/// for.
Handle LogIn(const Address& address);

}  // namespace wharf::mysql
