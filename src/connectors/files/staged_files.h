#pragma once

#include <mutex>

#include "connectors/files/file_layout.h"
#include "connectors/storage/storage.h"

namespace wharf {

/// The new data files of a table, in a workspace.
class StagedFiles {
 public:
  struct Staged {
    std::string partition;
    /// Its name has no ending of a format, so no other program's glob finds it.
    std::string path;
  };

  /// Writes the parts of one partition, and starts another file whenever one is large enough.
  class Series {
   public:
    Series(StagedFiles& files, std::string partition, size_t buffer_bytes)
        : files_(files), partition_(std::move(partition)), buffer_bytes_(buffer_bytes) {}

    void Write(const Part& part);
    /// Makes a file without rows, if none is being written.
    void Open();
    void Close();

   private:
    StagedFiles& files_;
    std::string partition_;
    size_t buffer_bytes_;
    std::unique_ptr<ScratchFile> file_;
    std::unique_ptr<FileWriter> writer_;
    uint64_t bytes_ = 0;
    uint64_t rows_ = 0;
  };

  /// The files get names that no other process writing to the workspace uses.
  StagedFiles(Location workspace, const FileLayout& table);

  /// Thread-safe. Any series takes the part.
  std::unique_ptr<Part> Encode(std::span<const Column> values) const {
    return encoder_->Encode(values);
  }
  /// Those of one partition are in the order of their rows. No series may be open.
  const std::vector<Staged>& files() const { return files_; }
  /// Lists those that a task has written, after the others.
  void Adopt(std::span<const Staged> files) { files_.append_range(files); }
  /// Those that were written here, and the workspace.
  void Sync();

 private:
  std::unique_ptr<FileWriter> NewWriter(Output output, size_t buffer_bytes) const;
  std::unique_ptr<ScratchFile> Add(const std::string& partition);

  Location workspace_;
  const FileLayout& table_;
  std::string stem_;
  std::unique_ptr<FileWriter> encoder_;
  std::mutex mutex_;
  std::vector<Staged> files_;
  std::vector<std::string> unsynced_;
};

}  // namespace wharf
