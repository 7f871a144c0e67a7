// psqlODBC in the guise of another driver. It is linked to the real one, which has every function
// that is not here. Variables of the environment say what it is to claim.

#include <dlfcn.h>
#include <sqlext.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <regex>
#include <string>

namespace {

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(REAL_DRIVER, RTLD_NOW), name));
}

/// Logs `sql` to CLAIM_LOG, and applies CLAIM_RULES: a file of patterns and replacements in turn.
std::u16string Translate(const SQLWCHAR* sql) {
  const std::u16string given = reinterpret_cast<const char16_t*>(sql);
  const char* path = std::getenv("CLAIM_RULES");
  if (path == nullptr) return given;
  std::string ascii(given.begin(), given.end());
  std::ofstream(std::getenv("CLAIM_LOG"), std::ios::app) << ascii << '\0';
  std::ifstream rules(path);
  for (std::string pattern, with; std::getline(rules, pattern) && std::getline(rules, with);) {
    ascii = std::regex_replace(ascii, std::regex(pattern), with);
  }
  return {ascii.begin(), ascii.end()};
}

SQLRETURN Send(const char* function, SQLHSTMT statement, const SQLWCHAR* sql) {
  std::u16string translated = Translate(sql);
  auto* text = reinterpret_cast<SQLWCHAR*>(translated.data());
  return Real<decltype(SQLPrepareW)>(function)(statement, text, SQL_NTS);
}

}  // namespace

SQLRETURN SQLPrepareW(SQLHSTMT statement, SQLWCHAR* sql, SQLINTEGER /*length*/) {
  return Send("SQLPrepareW", statement, sql);
}

SQLRETURN SQLExecDirectW(SQLHSTMT statement, SQLWCHAR* sql, SQLINTEGER /*length*/) {
  return Send("SQLExecDirectW", statement, sql);
}

SQLRETURN SQLGetInfoW(SQLHDBC connection, SQLUSMALLINT kind, SQLPOINTER value, SQLSMALLINT room,
                      SQLSMALLINT* length) {
  const char* transactions = std::getenv("CLAIM_TRANSACTIONS");
  if (kind == SQL_TXN_CAPABLE && transactions != nullptr) {
    *static_cast<SQLUSMALLINT*>(value) = std::atoi(transactions);
    return SQL_SUCCESS;
  }
  if (kind != SQL_DBMS_NAME) {
    return Real<decltype(SQLGetInfoW)>("SQLGetInfoW")(connection, kind, value, room, length);
  }
  const char* claimed = std::getenv("CLAIM_SERVER");
  const std::string_view name = claimed != nullptr ? claimed : "OtherDB";
  *std::copy(name.begin(), name.end(), static_cast<SQLWCHAR*>(value)) = 0;
  *length = name.size() * sizeof(SQLWCHAR);
  return SQL_SUCCESS;
}
