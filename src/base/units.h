#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wharf {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

/// A whole number that is not negative.
std::optional<uint64_t> ParseCount(std::string_view text);
/// "512MiB", "2G", "1.5 GB" or plain bytes. Every unit is a power of 1024.
std::optional<uint64_t> ParseBytes(std::string_view text);
/// "500ms", "30s", "5m", "2h", "1d" or plain seconds.
std::optional<std::chrono::milliseconds> ParseDuration(std::string_view text);

/// 1234567 as "1,234,567".
std::string FormatCount(uint64_t count);
/// "1 row", "2,000 rows".
std::string Counted(uint64_t count, std::string_view noun);
/// "0.42 s", "3 min 05 s".
std::string FormatSeconds(double seconds);

}  // namespace wharf
