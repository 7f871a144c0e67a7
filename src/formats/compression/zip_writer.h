#pragma once

#include <string>
#include <string_view>

#include "formats/compression/piece.h"
#include "formats/format.h"

namespace wharf {

/// Writes an archive from front to back, out of pieces that were compressed in parallel. libzip
/// can do neither.
class ZipWriter {
 public:
  explicit ZipWriter(Output output) : output_(std::move(output)) {}

  /// Ends the member before it.
  void StartMember(std::string path);
  void Append(const Piece& piece);
  /// A whole member.
  void Add(std::string path, std::string_view content);
  void Finish();

 private:
  struct Member {
    std::string path;
    uint64_t offset = 0;
    uint64_t packed_size = 0;
    uint64_t size = 0;
    uint32_t checksum = 0;
  };

  void Write(std::string_view bytes);
  void EndMember();

  Output output_;
  uint64_t written_ = 0;
  std::optional<Member> member_;
  std::string directory_;
  uint16_t members_ = 0;
};

}  // namespace wharf
