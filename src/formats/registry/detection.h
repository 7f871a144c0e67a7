#pragma once

// What a file's name and first bytes show of its format.

#include <string>
#include <string_view>

#include "formats/registry/known_formats.h"

namespace wharf {

/// How much of a file `DetectFormat` looks at.
constexpr size_t kTellingBytes = 2048;

/// The last part of a path, without the ending of a compression.
std::string_view PlainName(std::string_view path);

/// Of `PlainName`, in lower case and without its point.
std::string ExtensionOf(std::string_view path);

/// Whether it is named as Hive, Spark and Wharf name the files of a table, such as part-0 or
/// 000012_0_copy_1.
bool IsPartName(std::string_view path);

/// Throws if the file is of a kind that is known not to be readable.
void RefuseForeignKind(const std::string& name, std::string_view start);

/// `start` holds `kTellingBytes` unless the file is shorter, and is not compressed.
const KnownFormat& DetectFormat(const InputFile& file, std::string_view start,
                                const std::string& encoding);

/// Throws `Code::kUsage` if `path` ends as a kind of file that is known not to be writable.
void RefuseForeignName(std::string_view path);

/// Null if the first bytes show none. Throws for a kind of file that is not supported.
const KnownFormat* FormatOfMagic(const InputFile& file, std::string_view start);

}  // namespace wharf
