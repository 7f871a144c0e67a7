#include "cluster/bundle.h"

#include <link.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/settings.h"

namespace wharf::cluster {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAuthorities = "ssl/authorities.pem";

/// These go with a machine's own loader.
constexpr auto kSystemLibraries = std::to_array<std::string_view>(
    {"ld-linux", "libc.so", "libm.so", "libdl.so", "libpthread.so", "librt.so", "libresolv.so",
     "libutil.so", "libanl.so", "libnss_"});

fs::path Program() { return fs::read_symlink("/proc/self/exe"); }

}  // namespace

std::map<std::string, std::string> BundledFiles() {
  using Files = std::map<std::string, std::string>;
  Files files = {{"bin/wharf", Program()}};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* out) {
        const fs::path path = library->dlpi_name;
        const std::string name = path.filename();
        if (path.is_absolute() && std::ranges::none_of(kSystemLibraries, [&](auto start) {
              return name.starts_with(start);
            }))
          static_cast<Files*>(out)->emplace("lib/" + name, path);
        return 0;
      },
      &files);
  const std::string chosen = Variable("SSL_CERT_FILE");
  const fs::path authorities = chosen.empty() ? X509_get_default_cert_file() : chosen;
  if (std::error_code absent; fs::exists(authorities, absent))
    files[kAuthorities] = fs::absolute(authorities);
  return files;
}

void UseBundle() {
  const fs::path root = Program().parent_path().parent_path();
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started.
  setenv("MARIADB_PLUGIN_DIR", (root / "lib").c_str(), 1);
  if (fs::exists(root / kAuthorities)) setenv("SSL_CERT_FILE", (root / kAuthorities).c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace wharf::cluster
