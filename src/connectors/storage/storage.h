#pragma once

// The contract of a place where files live: the local file system, an object store or HDFS.
//
// A path is written as messages show it, so in a store it is a URL without its secrets. That of a
// folder ends in a slash, or is empty for the working folder.

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/format.h"

namespace wharf {

/// What is at a path, with symbolic links followed.
struct Entry {
  enum class Type : uint8_t { kAbsent, kFile, kFolder, kStream };

  /// Within its folder. Only `Storage::List` sets it.
  std::string name;
  Type type = Type::kAbsent;
  bool is_link = false;
  uint64_t size = 0;
  /// By the storage's own clock.
  std::chrono::nanoseconds modified{};
  /// The device and inode, which all names of a local file share. Zeros in a store.
  std::pair<uint64_t, uint64_t> identity;

  bool Exists() const { return type != Type::kAbsent; }
  bool IsFile() const { return type == Type::kFile; }
  bool IsFolder() const { return type == Type::kFolder; }
};

/// A file that nobody looks at before it is complete. Without `Close`, any part of it may remain.
class ScratchFile {
 public:
  virtual ~ScratchFile() = default;
  virtual void Write(std::string_view bytes) = 0;
  virtual void Close() = 0;
};

/// A file that appears whole or not at all. Destroying it before `Publish` discards it.
class NewFile {
 public:
  virtual ~NewFile() = default;
  virtual void Write(std::string_view bytes) = 0;
  /// Follows the last `Write`.
  virtual void Finish() {}
  /// Requires `Finish`, and `NewFileOptions::read_back`.
  virtual InputFile ReadBack() = 0;
  /// `Code::kOutcomeUnknown` means that it may have appeared; any other error, that it has not.
  virtual void Publish() = 0;
};

struct NewFileOptions {
  /// Otherwise a file that is at the path by the time of `Publish` is an error.
  bool replace = false;
  bool read_back = false;
};

/// A file whose presence says that the process which made it lives. Destroying it removes the file.
class Claim {
 public:
  virtual ~Claim() = default;
  /// Throws `Code::kUnavailable` if others may have taken this claim for abandoned.
  virtual void Confirm() const = 0;
  /// Whether another claim, made with this `lease`, stands. An abandoned one is removed.
  virtual bool Stands(const std::string& other, std::chrono::seconds lease) const = 0;
};

/// Thread-safe. A fault that may pass is `Code::kUnavailable`.
class Storage {
 public:
  virtual ~Storage() = default;

  /// The one spelling that all names of a place share, without a final slash.
  virtual std::string Resolve(const std::string& path) const = 0;
  /// How many calls are worth making at once, where `threads` may compute.
  virtual size_t Concurrency(size_t threads) const = 0;

  virtual Entry Stat(const std::string& path) = 0;
  /// In no order. Empty if there is no such folder. A link that leads nowhere is `kAbsent`.
  virtual std::vector<Entry> List(const std::string& folder) = 0;
  /// Reading fails once the file is no longer as `listed`, since all passes must agree.
  virtual InputFile Open(const std::string& path, const Entry& listed) = 0;

  /// Makes missing folders.
  virtual std::unique_ptr<NewFile> Create(const std::string& path, NewFileOptions options) = 0;
  /// Requires the folder.
  virtual std::unique_ptr<ScratchFile> CreateScratch(const std::string& path) = 0;
  /// Makes missing folders. Where the death of a process cannot be seen, a claim is renewed in the
  /// background, and is abandoned once that has not happened for the time of `lease`.
  virtual std::unique_ptr<Claim> MakeClaim(const std::string& path, std::chrono::seconds lease) = 0;

  /// Makes it if it is missing, and throws if it is known that files cannot be put in it.
  virtual void PrepareFolder(const std::string& folder) = 0;
  /// `to` appears whole, in place of any file there. False if `from` is missing.
  virtual bool Move(const std::string& from, const std::string& to) = 0;
  /// What is missing counts as removed.
  virtual void Remove(const std::string& path) = 0;
  virtual void RemoveTree(const std::string& folder) = 0;
  /// Only tries, and not at all where that could take a file with it.
  virtual void RemoveIfEmpty(const std::string& folder) = 0;
  /// Returns once these files and folders, as they are, would survive a power cut.
  virtual void Sync(std::span<const std::string> paths) = 0;
};

/// A path, with the storage that it is in.
struct Location {
  std::shared_ptr<Storage> storage;
  std::string path;
};

/// The folder that holds a file or folder.
inline std::string FolderOf(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(0, path.rfind('/') + 1));
}

/// The last part of a path, without a final slash.
inline std::string NameOf(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(path.rfind('/') + 1));
}

inline std::string AsFolder(const std::string& path) {
  return path.empty() || path.ends_with('/') ? path : path + '/';
}

inline Error ChangedWhileRead(const std::string& path) {
  return Error(Code::kIo, "changed while it was being exported")
      .At({path})
      .Hint("run again once it is complete");
}

}  // namespace wharf
