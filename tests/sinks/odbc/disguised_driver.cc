// psqlODBC in the guise of another driver. It is linked to the real one, which has every function
// that is not here. Variables of the environment say what it is to claim.

#include <dlfcn.h>
#include <sqlext.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace {

template <typename Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(REAL_DRIVER, RTLD_NOW), name));
}

}  // namespace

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
