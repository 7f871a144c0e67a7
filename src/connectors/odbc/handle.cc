#include "connectors/odbc/handle.h"

#include <simdutf.h>

#include "base/error.h"

namespace wharf::odbc {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

std::u16string Widen(std::string_view utf8) {
  std::u16string wide(utf8.size(), u'\0');
  wide.resize(simdutf::convert_utf8_to_utf16(utf8.data(), utf8.size(), wide.data()));
  if (wide.empty() && !utf8.empty())
    throw Error(Code::kUsage, "a name or setting is not valid UTF-8");
  return wide;
}

void Narrow(std::u16string_view utf16, std::string& text) {
  text.resize_and_overwrite(3 * utf16.size(), [&](char* out, size_t /*room*/) {
    return simdutf::convert_utf16_to_utf8(utf16.data(), utf16.size(), out);
  });
}

std::string Narrow(std::u16string_view utf16) {
  std::string text;
  Narrow(utf16, text);
  return text;
}

Handle::Handle(SQLSMALLINT type, const std::shared_ptr<void>& parent) : type_(type) {
  SQLHANDLE handle = nullptr;
  if (!SQL_SUCCEEDED(SQLAllocHandle(type, parent.get(), &handle))) {
    throw Error(Code::kIo, "the ODBC driver manager cannot allocate a handle");
  }
  handle_.reset(handle, [type, parent](SQLHANDLE owned) {
    if (type == SQL_HANDLE_DBC) {
      // Some drivers commit when they disconnect.
      SQLEndTran(type, owned, SQL_ROLLBACK);
      SQLDisconnect(owned);
    }
    SQLFreeHandle(type, owned);
  });
}

Handle Handle::NewEnvironment() {
  Handle environment(SQL_HANDLE_ENV, nullptr);
  SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, AsAttribute(SQL_OV_ODBC3), 0);
  return environment;
}

Handle Handle::NewChild(SQLSMALLINT type) const { return {type, handle_}; }

std::vector<Diagnostic> Handle::Diagnostics() const {
  constexpr SQLSMALLINT kLongestMessage = 4096;
  std::vector<Diagnostic> found;
  for (SQLSMALLINT number = 1; number < INT16_MAX; ++number) {
    std::u16string state(SQL_SQLSTATE_SIZE + 1, u'\0');
    std::u16string message(kLongestMessage, u'\0');
    SQLINTEGER native = 0;
    SQLSMALLINT length = 0;
    if (!SQL_SUCCEEDED(SQLGetDiagRecW(type_, get(), number, Chars(state), &native, Chars(message),
                                      kLongestMessage - 1, &length)))
      break;
    message.resize(message.find(u'\0'));
    found.push_back({Narrow(state.substr(0, SQL_SQLSTATE_SIZE)), native, Narrow(message)});
  }
  return found;
}

}  // namespace wharf::odbc
