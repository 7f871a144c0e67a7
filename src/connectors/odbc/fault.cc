#include "connectors/odbc/fault.h"

namespace wharf::odbc {

Fault StandardFault(const Diagnostic& diagnostic) {
  const std::string& state = diagnostic.state;
  const std::string group = state.substr(0, 2);
  // The two warnings are "option value changed" and "no rows updated or deleted".
  if (group == "00" || group == "02" || state == "01S02" || state == "01S03") return Fault::kNotice;
  // After a timeout, as after a lost connection, what the server did is not known.
  if (group == "08" || state == "40003" || state.starts_with("HYT")) return Fault::kLost;
  if (group == "01" || group == "22" || group == "23" || group == "44" || state == "40002")
    return Fault::kRow;
  return group == "40" ? Fault::kPassing : Fault::kOther;
}

}  // namespace wharf::odbc
