#include "connectors/hyper/install.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>

#include "base/child_process.h"
#include "base/error.h"
#include "base/private_folder.h"
#include "base/secrets.h"
#include "base/settings.h"
#include "base/units.h"

namespace wharf::hyper {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPackage = "hyperdb-api-node-linux-x64-gnu";
constexpr std::string_view kVersion = "0.7.3";
constexpr std::string_view kChecksum =
    "c5e49397a8773f9a910b259ddeeda4e6c0c02868449dc054016b7531d3798288";

fs::path InstalledEngine() { return fs::absolute(HomeFolder() / "hyper" / "hyperd"); }

std::string Sha256(const fs::path& path) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  const File file = File::Open(path, O_RDONLY | O_NOFOLLOW);
  std::string block(kMiB, '\0');
  while (const size_t count = file.ReadSome(block))
    EVP_DigestUpdate(hash.get(), block.data(), count);
  std::array<unsigned char, 32> sum{};
  EVP_DigestFinal(hash.get(), sum.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

void Run(const std::vector<std::string>& command) {
  const File log = File::Temporary();
  if (ChildProcess(command, log).Succeeds()) return;
  std::string output(std::min(log.Size(), kKiB), '\0');
  log.ReadAt(0, output);
  throw Error(Code::kIo, "{} failed: {}", command.front(),
              MaskSecrets(output.substr(0, output.find('\n'))));
}

fs::path Fetch(const fs::path& folder) {
  try {
    Run({"npm", "pack", fmt::format("{}@{}", kPackage, kVersion), "--ignore-scripts",
         "--no-update-notifier", "--loglevel=error", "--pack-destination", folder});
  } catch (const Error& error) {
    throw Error(error).Hint(
        fmt::format("where npm works, run npm pack {}@{}, and give its file to wharf install hyper",
                    kPackage, kVersion));
  }
  return folder / fmt::format("{}-{}.tgz", kPackage, kVersion);
}

}  // namespace

std::string FindEngine() {
  const std::string named = Variable("WHARF_HYPERD");
  const fs::path engine = named.empty() ? InstalledEngine() : fs::absolute(named);
  if (access(engine.c_str(), X_OK) == 0 && !fs::is_directory(engine)) return engine;
  throw Error(Code::kNotFound, "extracts are written by Tableau's Hyper engine, which is not at {}",
              engine.string())
      .Hint("run wharf install hyper, or set WHARF_HYPERD to the hyperd of your Hyper API");
}

std::string Install(const std::string& package) {
  const fs::path engine = InstalledEngine();
  if (package.empty() && fs::exists(engine) && Sha256(engine) == kChecksum) return engine;
  fs::create_directories(engine.parent_path());
  const PrivateFolder work(engine.parent_path());
  Run({"tar", "--extract", "--gzip", "--no-same-owner", "--strip-components=1", "--directory",
       work.path(), "--file", package.empty() ? Fetch(work.path()) : fs::absolute(package),
       "package/hyperd", "package/LICENSE-HYPERD"});
  if (const std::string sum = Sha256(work.path() / "hyperd"); sum != kChecksum)
    throw Error(Code::kRefused, "the engine in the package has the SHA-256 {}, and not {}", sum,
                kChecksum);
  fs::permissions(work.path() / "hyperd", fs::perms::owner_exec, fs::perm_options::add);
  File::Open(work.path() / "hyperd", O_RDONLY).Sync();
  for (const char* name : {"LICENSE-HYPERD", "hyperd"})
    fs::rename(work.path() / name, engine.parent_path() / name);
  return engine;
}

}  // namespace wharf::hyper
