#pragma once

#include <cstdint>
#include <string>

namespace wharf::odbc {

/// One record of what a driver has to say about a call.
struct Diagnostic {
  /// The five characters of its SQLSTATE.
  std::string state;
  /// The server's own number for it.
  int native = 0;
  std::string message;
};

/// What a diagnostic means for a load, from the least to the most decisive.
enum class Fault : uint8_t {
  kNotice,   ///< Nothing: the call did all that was asked.
  kOther,    ///< The call failed, and would again.
  kRow,      ///< A value was refused or bent.
  kPassing,  ///< A deadlock or a lock timeout; the statement did not take effect.
  kLost,     ///< The connection is gone.
};

/// By the SQLSTATEs of ODBC and standard SQL. A warning that could be about data counts as `kRow`.
Fault StandardFault(const Diagnostic& diagnostic);

}  // namespace wharf::odbc
