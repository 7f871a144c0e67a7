#pragma once

#include <string>
#include <vector>

#include "formats/compression/unpacked_file.h"

namespace wharf {

struct ZipMember {
  /// Within the archive.
  std::string path;
  /// Named "archive.zip/path". Reading it throws if it is encrypted.
  UnpackedFile content;
};

/// The files in an archive, in its order. Throws if it is damaged, or a bomb.
std::vector<ZipMember> ListZip(const InputFile& file);

}  // namespace wharf
