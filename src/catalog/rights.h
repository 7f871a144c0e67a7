#pragma once

#include "catalog/objects.h"

namespace wharf {

/// What a role can allow on an object, or on a folder with all that is in it. Each includes
/// `kView`.
enum class Right : uint8_t {
  kView,
  kDownload,
  kRun,
  kEdit,
  kUse,      ///< A connection.
  kConnect,  ///< Create, change and delete connections.
  kAdminister,
};

std::string_view RightName(Right right);
/// Throws `Code::kUsage`.
Right RightNamed(std::string_view name);

/// On whose behalf something is done.
class Caller {
 public:
  /// Whoever runs a command on this machine, and so could read WHARF_HOME anyway.
  Caller() = default;
  /// The same for 0. Throws `Code::kForbidden` if the user has been removed.
  Caller(Catalog& catalog, int64_t user);

  int64_t id() const { return id_; }
  const std::string& name() const { return name_; }
  bool IsLocal() const { return id_ == 0; }
  bool IsAdmin() const { return is_admin_; }

  bool May(Right right, const std::string& path) const;
  /// Throws `Code::kForbidden`.
  void Require(Right right, const std::string& path) const;
  void RequireAdmin() const;
  /// An object that the caller may not view is `Code::kNotFound`, as one that does not exist.
  Object Load(Catalog& catalog, int64_t id, Right right) const;

  /// The paths at and below which it may view, as JSON; null if that is everywhere.
  Json VisibleFolders() const;

 private:
  int64_t id_ = 0;
  std::string name_;
  bool is_admin_ = true;
  std::vector<std::pair<Right, std::string>> grants_;
};

/// A condition that holds if the `path` is within the `Caller::VisibleFolders` of a parameter.
std::string VisibleSql(std::string_view path, std::string_view parameter);

}  // namespace wharf
