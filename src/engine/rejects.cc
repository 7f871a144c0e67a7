#include "engine/rejects.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <filesystem>

#include "base/random_id.h"

namespace wharf {
namespace {

/// In the current folder, else under TMPDIR. The underscore keeps it from being read as data.
std::string DefaultPath() {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const std::string name =
      fmt::format("_wharf-rejects-{:%Y%m%d-%H%M%S}-{:.6}.jsonl", now, RandomId());
  const bool writable = access(".", W_OK) == 0;
  return (writable ? std::filesystem::current_path() : std::filesystem::temp_directory_path()) /
         name;
}

File OpenNamed(const std::string& path) {
  // Opened anew, a stream that goes to a file would lose what it already holds.
  if (path == "/dev/stdout") return File::Inherited(STDOUT_FILENO, path);
  if (path == "/dev/stderr") return File::Inherited(STDERR_FILENO, path);
  std::error_code reported_by_open;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reported_by_open);
  return File::Open(path, O_WRONLY | O_CREAT | O_TRUNC);
}

/// A write that fails, as on a full disk, leaves no part of a line in a file.
void WriteWhole(const File& file, std::string_view lines) {
  const off_t end = lseek(file.fd(), 0, SEEK_END);
  try {
    file.Write(lines);
  } catch (const Error&) {
    if (end >= 0 && ftruncate(file.fd(), end) == 0) lseek(file.fd(), end, SEEK_SET);
    throw;
  }
}

}  // namespace

Rejects::Rejects(const ExportRequest& request) : request_(request) {
  if (!request.dry_run && !request.rejects.empty()) file_.emplace(OpenNamed(request.rejects));
}

void Rejects::Add(const InvalidRows& rows) {
  if (!rows.first) return;
  if (relay_) relay_(rows);
  if (!first_) first_ = rows.first;
  rejected_ += rows.rejected;
  nulled_ += rows.nulled;
  const bool aborts = request_.on_invalid == OnInvalid::kAbort;
  if (!file_ && !aborts && !request_.dry_run)
    file_.emplace(File::Open(DefaultPath(), O_WRONLY | O_CREAT | O_EXCL));
  try {
    if (file_) WriteWhole(*file_, rows.log.view());
  } catch (const Error&) {
    Discard();
    file_.reset();
    throw;
  }
  if (aborts) throw Error(*rows.first);

  const std::optional<RowLimit>& limit = request_.max_rejects;
  if (limit && !limit->is_percentage && limit->IsExceededBy(rejected_ + nulled_, 0)) {
    Stop(fmt::format("more rows are invalid than --max-rejects {} allows", limit->amount));
  }
}

void Rejects::Finish(uint64_t read) {
  if (!first_) return;
  if (rejected_ == read) Stop("every row is invalid");
  const std::optional<RowLimit>& limit = request_.max_rejects;
  if (limit && limit->IsExceededBy(rejected_ + nulled_, read)) {
    Stop(fmt::format("{} of {} are invalid, more than --max-rejects {}% allows",
                     FormatCount(rejected_ + nulled_), Counted(read, "row"), limit->amount));
  }
  // The rows that the target lacks must outlast a power cut as surely as those that it has.
  if (file_ && std::filesystem::is_regular_file(file_->name())) file_->Sync();
}

void Rejects::Discard() {
  if (file_ && request_.rejects.empty()) unlink(file_->name().c_str());
}

void Rejects::Stop(const std::string& why) const {
  const Error first = first_.value_or(Error(Code::kInternal, ""));
  throw Error(Code::kInvalidData, "{}; it is the first invalid row, and {}", first.cause(), why)
      .At(first.place());
}

}  // namespace wharf
