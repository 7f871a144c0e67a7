#include "connectors/mysql/login.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/error.h"
#include "base/strings.h"
#include "connectors/mysql/tls.h"
#include "connectors/mysql/upload.h"

namespace wharf::mysql {
namespace {

constexpr auto kPassingFaults = std::to_array<unsigned>(
    {CR_CONNECTION_ERROR, CR_CONN_HOST_ERROR, CR_SERVER_GONE_ERROR, CR_SERVER_LOST,
     ER_CON_COUNT_ERROR, ER_TOO_MANY_USER_CONNECTIONS, ER_SERVER_SHUTDOWN});

/// TLS has one number for all its faults, a server that goes away in the handshake among them.
bool IsPassing(MYSQL* handle) {
  if (mysql_errno(handle) != CR_SSL_CONNECTION_ERROR)
    return std::ranges::contains(kPassingFaults, mysql_errno(handle));
  const std::string_view message = mysql_error(handle);
  return std::ranges::any_of(
      std::array{"Connection reset", "Broken pipe", "timed out", "unexpected eof"},
      [&](const char* words) { return message.contains(words); });
}

/// A server may ask for any method, and some would send it the password as it is.
void SetLoginMethods(MYSQL* handle, const Address& address) {
  std::string methods =
      "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec,auth_"
      "gssapi_client";
  const char* cleartext = address.Find("enable-cleartext-plugin");
  if (cleartext != nullptr &&
      std::ranges::contains(std::array{"", "1", "on", "true"}, LowerAscii(cleartext)))
    methods += ",mysql_clear_password";
  mysql_options(handle, MARIADB_OPT_RESTRICTED_AUTH, methods.c_str());
  if (const char* key = address.Find("server-public-key-path"))
    mysql_options(handle, MYSQL_SERVER_PUBLIC_KEY, key);
}

}  // namespace

Handle LogIn(const Address& address) {
  static std::once_flag started;
  std::call_once(started, [] { mysql_library_init(0, nullptr, nullptr); });
  Handle handle(mysql_init(nullptr));
  if (handle == nullptr) throw std::bad_alloc();
  const char* socket = address.Find("socket");
  const unsigned protocol = socket == nullptr ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
  const unsigned on = 1;
  mysql_options(handle.get(), MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT, &address.connect_seconds);
  mysql_options(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(handle.get(), MYSQL_OPT_LOCAL_INFILE, &on);
  mysql_optionsv(handle.get(), MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "wharf");
  OfferUpload(handle.get(), nullptr);
  SetTls(handle.get(), address);
  SetLoginMethods(handle.get(), address);
  // Without a password the library takes MYSQL_PWD.
  if (mysql_real_connect(handle.get(), socket == nullptr ? address.Find("host") : "localhost",
                         address.Find("user"), address.Find("password"), address.Find("database"),
                         address.port, socket, CLIENT_FOUND_ROWS) != nullptr)
    return handle;
  const unsigned number = mysql_errno(handle.get());
  throw Error(IsPassing(handle.get()) ? Code::kUnavailable : Code::kIo, "cannot connect to {}: {}",
              address.Name(), mysql_error(handle.get()))
      .Hint(number == ER_ACCESS_DENIED_ERROR ? "give the password with --password-file, MYSQL_PWD, "
                                               "~/.my.cnf or ${env:NAME} in the URL"
                                             : "");
}

}  // namespace wharf::mysql
