#pragma once

// What takes several calls of a storage.

#include <functional>
#include <optional>

#include "connectors/storage/storage.h"

namespace wharf {

/// The content of a small file. Nothing if it is missing.
std::optional<std::string> ReadText(Storage& storage, const std::string& path);

/// Makes a small file, which appears whole, as `NewFile::Publish` says.
void WriteText(Storage& storage, const std::string& path, std::string_view text,
               NewFileOptions options = {});

/// Writes all that `read_at` gives from offset 0 on, and finishes the file.
void Fill(NewFile& file, const std::function<size_t(uint64_t, std::span<char>)>& read_at);

/// As `Storage::Move`, but by way of a copy where the two are in different storages.
bool MoveFile(const Location& from, const Location& to);

}  // namespace wharf
