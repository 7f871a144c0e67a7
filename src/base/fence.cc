#include "base/fence.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/settings.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

struct FencedFolder {
  fs::path spelled;
  fs::path real;
};

std::vector<FencedFolder> fenced;

}  // namespace

bool IsWithin(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

void Fence(const fs::path& folder) { fenced.push_back({folder, fs::weakly_canonical(folder)}); }

void RequireInsideFence(const fs::path& path) {
  const auto is_in = [](const fs::path& place, fs::path FencedFolder::* form) {
    return std::ranges::any_of(
        fenced, [&](const FencedFolder& folder) { return IsWithin(place, folder.*form); });
  };
  if (!is_in(path, &FencedFolder::spelled)) return;
  const fs::path home = fs::weakly_canonical(fs::absolute(HomeFolder()));
  if (IsWithin(path, home)) return;
  const fs::path real = fs::weakly_canonical(path);
  // Only a link that leads nowhere is left, and writing would follow it.
  if (is_in(real, &FencedFolder::real) && !IsWithin(real, home) && !fs::is_symlink(real)) return;
  throw Error(Code::kForbidden, "{} is a link that leads out of the allowed folders",
              path.string());
}

}  // namespace wharf
