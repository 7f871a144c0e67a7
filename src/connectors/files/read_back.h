#pragma once

// What --verify needs of files.

#include <span>

#include "engine/digest.h"
#include "formats/registry/formats.h"

namespace wharf {

/// Rows in a form of some encoder's, with their digest if that is wanted.
class DigestedPart : public Part {
 public:
  DigestedPart(std::unique_ptr<Part> encoded, std::span<const Column> values,
               std::span<const TargetColumn> columns, bool digests);

  const Part& encoded() const { return *encoded_; }
  const Digest& digest() const { return digest_; }

 private:
  std::unique_ptr<Part> encoded_;
  Digest digest_;
};

/// Reads a file that was written with these columns. Throws `Code::kMismatch` if it cannot be read.
Digest DigestOfFile(const InputFile& file, const TargetFormat& format,
                    std::span<const TargetColumn> columns, size_t threads, size_t memory);

/// Throws `Code::kMismatch` unless the two are equal.
void RequireSameFiles(const Digest& sent, const Digest& found);

}  // namespace wharf
