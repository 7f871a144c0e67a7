#include "base/units.h"

#include <fmt/format.h>

#include <charconv>
#include <initializer_list>

#include "base/strings.h"

namespace wharf {
namespace {

struct Unit {
  std::string_view suffix;
  double factor;
};

std::optional<uint64_t> ParseWithUnit(std::string_view text, std::initializer_list<Unit> units) {
  double amount = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), amount);
  if (error != std::errc() || !(amount >= 0)) return std::nullopt;
  for (const Unit& unit : units) {
    if (EqualsIgnoringAsciiCase(Trim({rest, text.end()}), unit.suffix) &&
        amount * unit.factor < 1e18) {
      return static_cast<uint64_t>(amount * unit.factor);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> ParseCount(std::string_view text) {
  uint64_t count = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || rest != text.end()) return std::nullopt;
  return count;
}

std::optional<uint64_t> ParseBytes(std::string_view text) {
  const std::string lower = LowerAscii(text);
  std::string_view bare = lower;
  if (bare.ends_with("b")) bare.remove_suffix(bare.ends_with("ib") ? 2 : 1);
  return ParseWithUnit(bare, {{"", 1}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}, {"t", 0x1p40}});
}

std::optional<std::chrono::milliseconds> ParseDuration(std::string_view text) {
  const auto milliseconds = ParseWithUnit(
      text, {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}});
  if (!milliseconds) return std::nullopt;
  return std::chrono::milliseconds(*milliseconds);
}

std::string FormatCount(uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string FormatSeconds(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 10) return fmt::format("{:.2f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace wharf
