#include "connectors/odbc/postgres_driver.h"

#include "base/strings.h"

namespace wharf::odbc {

std::unique_ptr<Connection> WithDriverSettings(std::unique_ptr<Connection> connection) {
  if (!LowerAscii(connection->Info(SQL_DRIVER_NAME)).contains("psqlodbc")) return connection;
  Address address = connection->address();
  connection.reset();
  address.Set("Protocol", "7.4-0");
  for (const char* option : {"LFConversion", "CvtNullDate", "UseDeclareFetch", "Parse"})
    address.Set(option, "0");
  for (const char* option : {"ByteaAsLongVarBinary", "UseServerSidePrepare"})
    address.Set(option, "1");
  return std::make_unique<Connection>(std::move(address));
}

Fault PostgresFault(const Diagnostic& diagnostic) {
  const std::string& state = diagnostic.state;
  // It bends no value with a mere warning, so that is a notice, such as a trigger's.
  if (state == "01000") return Fault::kNotice;
  if (state == "P0001") return Fault::kRow;
  if (state == "55P03") return Fault::kPassing;
  return state.starts_with("57P") ? Fault::kLost : StandardFault(diagnostic);
}

void UseCursors(const Connection& connection, bool uses) {
  // The driver's own attributes.
  constexpr SQLINTEGER kUseCursors = 65539;
  constexpr SQLINTEGER kRowsPerFetch = 65541;
  SQLSetConnectAttrW(connection.handle().get(), kUseCursors, AsAttribute(uses ? 1 : 0), 0);
  SQLSetConnectAttrW(connection.handle().get(), kRowsPerFetch, AsAttribute(1024), 0);
}

}  // namespace wharf::odbc
