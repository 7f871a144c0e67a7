#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wharf::sqoop {

using Properties = std::map<std::string, std::string>;

/// What the words after `sqoop export` say.
struct Arguments {
  /// Those that have an effect, by name without dashes. A switch has an empty value.
  Properties flags;
  /// Hadoop's, from -D.
  Properties properties;
  /// Options of `wharf export` that were among them.
  std::vector<std::pair<std::string, std::string>> own_options;
  /// What was accepted, but has no effect.
  std::vector<std::string> notes;

  bool Has(const std::string& flag) const { return flags.contains(flag); }
  std::optional<std::string> Find(const std::string& flag) const;
  /// Empty if it is absent.
  std::string Get(const std::string& flag) const { return Find(flag).value_or(""); }
};

/// Puts the words of each options file in the place of its `--options-file`.
std::vector<std::string> ExpandOptionsFiles(std::span<const std::string> words);

/// Throws `Code::kUsage`, naming a flag that is unknown or cannot be honoured.
Arguments ParseArguments(std::span<const std::string> words);

/// Whether the flag or option only says how rows are read and matched, and so leads to no file or
/// server.
bool OnlyShapesRows(std::string_view name);

/// The character that a delimiter's flag names, such as \t, \001 or \0x20. Nothing for \0.
std::optional<char> ParseDelimiter(std::string_view name, std::string_view text);

/// Resolves the escapes of a string in Java, and leaves any other as it is. Sqoop pastes null
/// markers into Java source, so \\N stands for \N.
std::string UnescapeJava(std::string_view text);

/// Takes off one pair of any of the `quotes`. Nothing inside is unescaped.
std::string WithoutOuterQuotes(std::string_view word, std::string_view quotes);

}  // namespace wharf::sqoop
