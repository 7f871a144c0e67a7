#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/format.h"

namespace wharf {

struct OpenedFile {
  std::string name;
  /// As `--format` calls it, but "json" for JSON Lines too, since the two go together.
  std::string format;
  std::unique_ptr<FileReader> reader;
};

/// The tables in a file, whose format is told from its first bytes and its name: none if it is
/// empty, several if it is an archive. Thread-safe.
std::vector<OpenedFile> OpenDataFiles(const InputFile& file, const ReadOptions& options);

/// How a target's files are written.
struct TargetFormat {
  std::string name;
  /// For a new file, such as ".csv.gz".
  std::string extension;
  /// It compresses too.
  std::shared_ptr<const Format> format;
  /// With these, nothing is guessed in reading such a file.
  ReadOptions read_back;
};

/// By the options, else by the end of `path`, else the `usual` one, which may be empty. Throws
/// `Code::kUsage` if that gives none, or one that does not go with the options.
TargetFormat ChooseTargetFormat(std::string_view path, const WriteOptions& options,
                                std::string_view usual);

/// The name of the format that `path` ends in, before any ending of a compression; "SQLite"
/// for a database; else empty.
std::string_view FormatOfExtension(std::string_view path);

/// The last part of `path` without the endings of its format and compression.
std::string StemOf(std::string_view path);

}  // namespace wharf
