#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace wharf {

/// An open file descriptor. Failures throw an `Error` that names the file.
class File {
 public:
  /// Takes ownership of `fd`.
  File(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  /// `flags` are those of open(2).
  static File Open(const std::string& path, int flags);
  /// A private file under TMPDIR that has no name, so nothing outlasts the process.
  static File Temporary();
  /// A second descriptor for one that the process inherited.
  static File Inherited(int fd, std::string name);

  int fd() const { return fd_; }
  const std::string& name() const { return name_; }
  uint64_t Size() const;

  /// Fills `out` unless the file ends first. Returns the bytes read. Thread-safe.
  size_t ReadAt(uint64_t offset, std::span<char> out) const;
  /// Reads what a pipe has, waiting for at least a byte; 0 at its end. Honours a stop request.
  size_t ReadSome(std::span<char> out) const;
  /// Writes everything. A wait for a full pipe honours a stop request.
  void Write(std::string_view bytes) const;
  /// Writes everything, in a regular file. Thread-safe.
  void WriteAt(uint64_t offset, std::string_view bytes) const;
  /// Gives the room of these bytes back to the file system, if that can take it.
  void Discard(uint64_t offset, uint64_t size) const;
  /// Returns once what was written would survive a power cut.
  void Sync() const;
  /// Starts writing to disk without waiting, so that a later `Sync` has little left to do.
  void StartWriteback() const;
  /// `Write`, with a `StartWriteback` every few megabytes.
  void WriteBehind(std::string_view bytes);

 private:
  int fd_;
  std::string name_;
  size_t unflushed_ = 0;
};

/// The whole of a small file or pipe.
std::string ReadFile(const std::string& path);

}  // namespace wharf
