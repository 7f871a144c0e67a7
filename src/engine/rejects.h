#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/file.h"
#include "engine/invalid_rows.h"
#include "engine/request.h"

namespace wharf {

/// The invalid-row policy: keeps the rejects file and the counts, and says when a run must stop.
class Rejects {
 public:
  /// Empties the file that the request names, so that it never shows an earlier run's rows.
  explicit Rejects(const ExportRequest& request);
  /// For a task, whose request is a dry run: `relay` takes the rows to the driver's own.
  Rejects(const ExportRequest& request, std::function<void(const InvalidRows&)> relay)
      : request_(request), relay_(std::move(relay)) {}

  /// Throws if the policy does not allow these rows.
  void Add(const InvalidRows& rows);
  /// Throws if too large a share of the `read` rows was invalid. Else syncs the file.
  void Finish(uint64_t read);
  /// Removes a file that the request did not name, for an attempt that is given up.
  void Discard();

  uint64_t rejected() const { return rejected_; }
  uint64_t nulled() const { return nulled_; }
  /// Empty while nothing has been written.
  std::string path() const { return file_ && first_ ? file_->name() : ""; }

 private:
  [[noreturn]] void Stop(const std::string& why) const;

  const ExportRequest& request_;
  std::function<void(const InvalidRows&)> relay_;
  std::optional<File> file_;
  std::optional<Error> first_;
  uint64_t rejected_ = 0;
  uint64_t nulled_ = 0;
};

}  // namespace wharf
