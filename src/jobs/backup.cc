#include "jobs/backup.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fence.h"
#include "base/room.h"
#include "base/settings.h"
#include "jobs/sweeper.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

void CopyHome(Catalog& catalog, const fs::path& copy) {
  const fs::path& home = catalog.home();
  const std::optional<File> lock = LockSweeps(catalog, LOCK_EX);
  catalog.Change("VACUUM INTO ?", {(copy / "catalog.db").string()});
  catalog.Change("ATTACH ? AS backup", {(copy / "catalog.db").string()});
  // By the time of a restore, nobody can tell what they went on to do.
  catalog.Change("UPDATE backup.runs SET is_committing = 1 WHERE status = 'running'");
  for (const Json& row :
       catalog.Rows("SELECT object || '/' || file AS path FROM backup.parts UNION SELECT id || '/' "
                    "|| (definition ->> 'file') FROM backup.objects WHERE kind = 'upload'")) {
    const fs::path file = fs::path("data") / TextOf(row, "path");
    fs::create_directories((copy / file).parent_path());
    fs::copy_file(home / file, copy / file);
  }
  catalog.Change("DETACH backup");
  for (const char* name : {"key", "wharf.toml", kSavedSettings, "clusters", "state", "runs"}) {
    std::error_code fault;
    fs::copy(home / name, copy / name, fs::copy_options::recursive, fault);
    if (fault && fault != std::errc::no_such_file_or_directory)
      throw Error(Code::kIo, "cannot copy {}: {}", name, fault.message());
  }
  syncfs(File::Open(copy, O_RDONLY).fd());
}

}  // namespace

void BackUp(Catalog& catalog, const fs::path& folder) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(folder / "")).parent_path();
  if (fs::exists(whole) || IsWithin(whole, catalog.home()))
    throw Error(Code::kRefused, "a backup needs a new folder outside WHARF_HOME");
  const fs::path copy =
      whole.parent_path() / fmt::format(".{}.wharf-partial", whole.filename().string());
  fs::remove_all(copy);
  fs::create_directories(copy);
  fs::permissions(copy, fs::perms::owner_all);
  try {
    CopyHome(catalog, copy);
  } catch (...) {
    std::error_code left_for_next_try;
    fs::remove_all(copy, left_for_next_try);
    if (IsForLackOfRoom(CurrentError())) throw NoRoomFor("the backup " + whole.string());
    throw;
  }
  fs::rename(copy, whole);
}

}  // namespace wharf
