#include "engine/digest.h"

#include "base/error.h"
#include "base/units.h"
#include "types/render.h"

namespace wharf {
namespace {

/// -0.0 and 0 are one number.
std::string_view BareNumber(std::string_view text) {
  text = WithoutTrailingZeros(text);
  return text == "-0" ? "0" : text;
}

}  // namespace

std::string_view WithoutTrailingZeros(std::string_view number) {
  if (!number.contains('.') || number.contains('e')) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.substr(0, number.size() - (number.ends_with('.') ? 1 : 0));
}

void Digest::Add(std::span<const uint64_t> hashes) {
  rows += hashes.size();
  for (const uint64_t hash : hashes) sum += hash;
}

std::vector<uint64_t> HashRows(std::span<const Column> values,
                               std::span<const TargetColumn> columns) {
  std::vector<uint64_t> hashes(columns.empty() ? 0 : values.front().size);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column text = Render(values[i]);
    for (size_t row = 0; row < hashes.size(); ++row) {
      uint64_t hash = text.IsNull(row) ? 1 : 2;
      if (!text.IsNull(row) && !columns[i].respells) {
        hash = std::hash<std::string_view>()(columns[i].type.IsNumber() ? BareNumber(text.Text(row))
                                                                        : text.Text(row));
      }
      const uint64_t mixed = (hashes[row] ^ hash) * 0x9E3779B97F4A7C15;
      hashes[row] = mixed ^ mixed >> 29;
    }
  }
  return hashes;
}

void RequireSameRows(const Digest& sent, const Digest& found, std::string_view hint) {
  if (sent == found) return;
  throw Error(Code::kMismatch, "--verify: {}",
              sent.rows == found.rows
                  ? "the values read back differ from those sent"
                  : fmt::format("{} were sent, and {} read back", Counted(sent.rows, "row"),
                                static_cast<int64_t>(found.rows)))
      .Hint(std::string(hint));
}

}  // namespace wharf
