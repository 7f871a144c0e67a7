#include "connectors/mysql/tls.h"

#include <errmsg.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstdio>

namespace wharf::mysql {
namespace {

constexpr auto kOptions =
    std::to_array<std::pair<const char*, mysql_option>>({{"ssl-ca", MYSQL_OPT_SSL_CA},
                                                         {"ssl-capath", MYSQL_OPT_SSL_CAPATH},
                                                         {"ssl-cert", MYSQL_OPT_SSL_CERT},
                                                         {"ssl-key", MYSQL_OPT_SSL_KEY},
                                                         {"ssl-cipher", MYSQL_OPT_SSL_CIPHER},
                                                         {"ssl-crl", MYSQL_OPT_SSL_CRL},
                                                         {"tls-version", MARIADB_OPT_TLS_VERSION}});

/// How MARIADB_TLS begins. Its header includes one that the library does not install.
struct TlsState {
  void* data;
  void* transport;
  const SSL* ssl;
};

thread_local MYSQL* connecting = nullptr;

/// Null if the server's certificate will do.
const char* FindFault(TlsMode mode, const MYSQL& handle, const SSL* ssl) {
  if (mode < TlsMode::kVerifyCa) return nullptr;
  X509* certificate = SSL_get0_peer_certificate(ssl);
  if (certificate == nullptr || handle.net.tls_verify_status != MARIADB_TLS_VERIFY_OK ||
      SSL_get_verify_result(ssl) != X509_V_OK)
    return "is not a valid one of the authority in ssl-ca";
  const bool is_for_host = mode == TlsMode::kVerifyCa ||
                           X509_check_ip_asc(certificate, handle.host, 0) == 1 ||
                           X509_check_host(certificate, handle.host, 0, 0, nullptr) == 1;
  return is_for_host ? nullptr : "is not for this host";
}

/// Called after the handshake and before the login, which it stops by returning 1.
template <TlsMode kMode>
int Verify(const TlsState* tls, unsigned /*checks*/) {
  MYSQL& handle = *connecting;
  const char* fault = FindFault(kMode, handle, tls->ssl);
  handle.net.tls_verify_status =
      fault == nullptr ? MARIADB_TLS_VERIFY_OK : MARIADB_TLS_VERIFY_ERROR;
  if (fault == nullptr) return 0;
  handle.net.last_errno = CR_SSL_CONNECTION_ERROR;
  std::snprintf(handle.net.last_error, sizeof handle.net.last_error, "its TLS certificate %s",
                fault);
  return 1;
}

}  // namespace

void SetTls(MYSQL* handle, const Address& address) {
  const auto offers = static_cast<my_bool>(address.tls != TlsMode::kDisabled);
  // Only where it is told to verify does the library refuse a server that has no TLS.
  const auto insists = static_cast<my_bool>(address.tls >= TlsMode::kRequired);
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &offers);
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &insists);
  if (address.tls == TlsMode::kDisabled) return;
  connecting = handle;
  mysql_optionsv(handle, MARIADB_OPT_TLS_VERIFICATION_CALLBACK,
                 address.tls == TlsMode::kVerifyIdentity ? &Verify<TlsMode::kVerifyIdentity>
                 : address.tls == TlsMode::kVerifyCa     ? &Verify<TlsMode::kVerifyCa>
                                                         : &Verify<TlsMode::kRequired>);
  // Given no authority, the library reads the system's, which takes longer than the login.
  if (address.tls < TlsMode::kVerifyCa) mysql_options(handle, MYSQL_OPT_SSL_CAPATH, "/dev/null");
  for (const auto& [name, option] : kOptions) {
    if (const char* value = address.Find(name)) mysql_options(handle, option, value);
  }
}

}  // namespace wharf::mysql
