#pragma once

// ODBC's handles and its UTF-16, which is used throughout because it does not depend on a locale.

#include <sql.h>
#include <sqlext.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/odbc/fault.h"

namespace wharf::odbc {

std::u16string Widen(std::string_view utf8);
std::string Narrow(std::u16string_view utf16);
/// The same into the memory that `text` has.
void Narrow(std::u16string_view utf16, std::string& text);

/// Text as ODBC's functions take it. They declare even their input without const.
inline SQLWCHAR* Chars(std::u16string& text) { return reinterpret_cast<SQLWCHAR*>(text.data()); }

/// A number where ODBC takes either one or a pointer.
inline SQLPOINTER AsAttribute(uintptr_t number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

/// Copies share one handle, which keeps its parent alive.
class Handle {
 public:
  static Handle NewEnvironment();
  Handle NewChild(SQLSMALLINT type) const;

  SQLHANDLE get() const { return handle_.get(); }
  /// Those of the last call on it. They may hold secrets.
  std::vector<Diagnostic> Diagnostics() const;

 private:
  Handle(SQLSMALLINT type, const std::shared_ptr<void>& parent);

  SQLSMALLINT type_;
  std::shared_ptr<void> handle_;
};

}  // namespace wharf::odbc
