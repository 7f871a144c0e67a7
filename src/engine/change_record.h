#pragma once

// What a run under `--changes` has sent: a file on this machine, which can be lost at no cost but
// time. It holds blocks of keys, then fingerprints in order, then two lists of keys and a trailer.

#include <filesystem>
#include <functional>
#include <memory>
#include <unordered_set>

#include "base/file.h"
#include "types/column.h"

namespace wharf {

/// Hashes of a row's key and of all its values.
struct Fingerprint {
  /// In place of a row's hash: the target may hold anything for this key.
  static constexpr uint64_t kUnknown = 0;

  uint64_t key;
  uint64_t row;
};

/// Fingerprints are handled in this many ranges of keys.
constexpr size_t kKeyRanges = 256;
constexpr size_t RangeOf(uint64_t key) { return key >> 56; }

struct RecordTrailer {
  /// Stands for the layout of the file, and for all that shapes its hashes.
  uint64_t signature = 0;
  uint64_t seed = 0;
  uint64_t key_bytes = 0;
  uint64_t fingerprints = 0;
  uint64_t refused_keys = 0;
  uint64_t changed_keys = 0;
  uint64_t checksum = 0;
};

class ChangeRecord {
 public:
  /// Null if the file is missing or damaged, or has another signature. Fingerprints that outgrow
  /// `memory` are looked up on disk.
  static std::unique_ptr<ChangeRecord> Open(const std::filesystem::path& path, uint64_t signature,
                                            size_t memory);
  explicit ChangeRecord(File file) : file_(std::move(file)) {}

  uint64_t seed() const { return trailer_.seed; }
  uint64_t size() const { return trailer_.fingerprints; }
  /// A few of the keys that the last run to change any did.
  const std::vector<uint64_t>& changed_keys() const { return changed_keys_; }

  /// The row hash of each key; `kUnknown` for one that it lacks. Thread-safe.
  std::vector<uint64_t> LookUp(std::span<const uint64_t> keys) const;
  std::vector<Fingerprint> Range(size_t range) const;

  /// Gives `take` those of the keys with the sorted `hashes`, as text, a block at a time. False
  /// unless it has them all.
  bool FindKeys(std::span<const uint64_t> hashes,
                const std::function<void(std::vector<Column>)>& take) const;

 private:
  bool Load(size_t memory);
  /// Those of some buckets. `room` holds them if memory does not.
  std::span<const Fingerprint> Buckets(size_t first, size_t end,
                                       std::vector<Fingerprint>& room) const;

  File file_;
  RecordTrailer trailer_;
  std::vector<Fingerprint> in_memory_;
  /// Where the keys of each bucket start. A key's bucket is its bits above `shift_`.
  std::vector<uint64_t> directory_;
  int shift_ = 0;
  std::unordered_set<uint64_t> refused_keys_;
  std::vector<uint64_t> changed_keys_;
};

class ChangeRecordWriter {
 public:
  ChangeRecordWriter(File file, uint64_t signature, uint64_t seed)
      : file_(std::move(file)), trailer_{signature, seed} {}

  /// A block for `AddKeys`. Thread-safe.
  static Buffer PackKeys(std::span<const uint64_t> hashes, std::span<const Column> keys);

  // In this order.
  void AddKeys(const Buffer& block);
  void AddFingerprints(std::span<const Fingerprint> sorted);
  void Finish(std::span<const uint64_t> refused_keys, std::span<const uint64_t> changed_keys);

 private:
  File file_;
  RecordTrailer trailer_;
};

}  // namespace wharf
