#include "connectors/files/staged_files.h"

#include "base/random_id.h"
#include "base/units.h"
#include "connectors/files/true_cause.h"

namespace wharf {
namespace {

constexpr uint64_t kFileBytes = 256 * kMiB;
/// Not counting its header.
constexpr uint64_t kSheetRows = (1 << 20) - 1;

}  // namespace

void StagedFiles::Series::Write(const Part& part) {
  const bool is_sheet = files_.table_.format().name == "xlsx";
  if (bytes_ >= kFileBytes || (is_sheet && rows_ + part.rows() > kSheetRows)) Close();
  Open();
  rows_ += part.rows();
  WithTrueCause([&] { writer_->Write(part); });
}

void StagedFiles::Series::Open() {
  if (writer_ != nullptr) return;
  file_ = files_.Add(partition_);
  writer_ = files_.NewWriter(Watched([this](std::string_view bytes) {
                               file_->Write(bytes);
                               bytes_ += bytes.size();
                             }),
                             buffer_bytes_);
}

void StagedFiles::Series::Close() {
  if (writer_ == nullptr) return;
  WithTrueCause([&] { writer_->Finish(); });
  writer_.reset();
  std::exchange(file_, nullptr)->Close();
  bytes_ = rows_ = 0;
}

StagedFiles::StagedFiles(Location workspace, const FileLayout& table)
    : workspace_(std::move(workspace)),
      table_(table),
      stem_(workspace_.path + RandomId()),
      encoder_(NewWriter([](std::string_view) {}, kMiB)) {}

void StagedFiles::Sync() {
  unsynced_.push_back(workspace_.path);
  workspace_.storage->Sync(std::exchange(unsynced_, {}));
}

std::unique_ptr<FileWriter> StagedFiles::NewWriter(Output output, size_t buffer_bytes) const {
  return table_.format().format->Create(std::move(output), table_.file_columns(),
                                        table_.write_options(), buffer_bytes);
}

std::unique_ptr<ScratchFile> StagedFiles::Add(const std::string& partition) {
  std::unique_lock lock(mutex_);
  const std::string path = fmt::format("{}-{}.staged", stem_, files_.size());
  unsynced_.push_back(path);
  files_.push_back({partition, path});
  lock.unlock();
  return workspace_.storage->CreateScratch(path);
}

}  // namespace wharf
