#include "sqoop/arguments.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/file.h"
#include "base/secrets.h"
#include "base/strings.h"

namespace wharf::sqoop {
namespace {

/// Flags that are treated alike.
struct Family {
  enum Treatment : uint8_t { kShapesRows, kNamesEnds, kNoted, kRefused };

  Treatment treatment;
  /// With spaces between them. One that takes a value ends in `=`.
  std::string_view names;
  std::string_view remark;
  /// They are those of `wharf export`.
  bool is_own = false;
};

constexpr auto kFamilies = std::to_array<Family>({
    {Family::kNamesEnds,
     "connect= username= password= P password-file= connection-param-file= table= call= "
     "export-dir= hcatalog-table= hcatalog-database= hcatalog-partition-keys= "
     "hcatalog-partition-values= hive-partition-key= hive-partition-value= conf= fs= json "
     "print-command"},
    {Family::kShapesRows,
     "columns= update-key= update-mode= schema= validate staging-table= clear-staging-table "
     "input-null-string= input-null-non-string= input-fields-terminated-by= "
     "input-lines-terminated-by= input-enclosed-by= input-optionally-enclosed-by= "
     "input-escaped-by= fields-terminated-by= lines-terminated-by= enclosed-by= "
     "optionally-enclosed-by= escaped-by= mysql-delimiters"},
    {Family::kNamesEnds, "rejects= cluster= dry-run", "", true},
    {Family::kShapesRows,
     "on-invalid= max-rejects= round time-zone= encoding= input-date-pattern= skip-lines=", "",
     true},
    {Family::kNoted, "m= num-mappers= batch direct",
     "the export uses every core, and the server's fastest way in"},
    {Family::kNoted,
     "driver= connection-manager= jar-file= class-name= outdir= bindir= package-name= "
     "map-column-java= escape-mapping-column-names= libjars=",
     "no Java runs, and values take the types of the table"},
    {Family::kNoted,
     "mapreduce-job-name= hadoop-mapred-home= hadoop-home= hcatalog-home= hive-home= "
     "skip-dist-cache temporary-rootdir= throw-on-error verbose files= archives= jt=",
     "no Hadoop job runs"},
    {Family::kNoted,
     "relaxed-isolation metadata-transaction-isolation-level=", "the export is one transaction"},
    {Family::kNoted, "null-string= null-non-string=",
     "Sqoop too reads markers only by --input-null-string and --input-null-non-string"},
    {Family::kRefused,
     "password-alias=", "Hadoop's credential stores cannot be read; use --password-file"},
    {Family::kRefused, "validator= validation-threshold= validation-failurehandler=",
     "no Java runs; --validate alone compares every row"},
    {Family::kRefused, "table-hints= identity-insert non-resilient",
     "it is for Sqoop's SQL Server connector"},
});

struct Flag {
  const Family* family = nullptr;
  bool takes_value = false;
};

Flag FindFlag(std::string_view name) {
  for (const Family& family : kFamilies) {
    for (const std::string& known : Split(family.names, ' ')) {
      const bool takes_value = known.ends_with('=');
      if (std::string_view(known).substr(0, known.size() - (takes_value ? 1 : 0)) == name)
        return {&family, takes_value};
    }
  }
  return {};
}

class Parser {
 public:
  explicit Parser(std::span<const std::string> words) : words_(words) {}

  Arguments Parse() {
    while (!words_.empty()) {
      const std::string& word = Take("");
      // What follows is for Sqoop's connector, and has names of its own.
      if (word == "--") continue;
      // It is not shown, since it could be a password.
      if (word.size() < 2 || !word.starts_with('-')) {
        throw Error(Code::kUsage, "an argument {}belongs to no flag",
                    last_.empty() ? "" : "after that of " + last_ + " ")
            .Hint("put a value with blanks, or a glob, in quotes");
      }
      word.starts_with("-D") ? AddProperty(word.size() > 2 ? word.substr(2) : Take(word))
                             : AddFlag(word);
    }
    for (const auto& [family, names] : noted_)
      arguments_.notes.push_back(
          fmt::format("no effect: {}; {}", Join(names, ", "), family->remark));
    return std::move(arguments_);
  }

 private:
  const std::string& Take(const std::string& flag) {
    if (words_.empty()) throw Error(Code::kUsage, "{} needs a value", flag);
    return std::exchange(words_, words_.subspan(1)).front();
  }

  void AddProperty(const std::string& setting) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) throw Error(Code::kUsage, "-D takes NAME=VALUE");
    arguments_.properties[std::string(Trim(setting.substr(0, equals)))] =
        setting.substr(equals + 1);
    last_ = "-D";
  }

  /// Sqoop takes each flag with one dash or two, and -m4 for -m 4.
  void AddFlag(const std::string& word) {
    const bool is_count = word.starts_with("-m") && word.size() > 2 && IsDigit(word[2]);
    const size_t end = is_count ? 2 : std::min(word.find_first_of("= "), word.size());
    const std::string spelled = last_ = word.substr(0, end);
    const std::string name = spelled.substr(spelled.starts_with("--") ? 2 : 1);
    const auto [family, takes_value] = FindFlag(name);
    if (family == nullptr) {
      // MySQL's own client takes a password so.
      const bool may_hold_password = LowerAscii(spelled).starts_with("-p");
      throw Error(Code::kUsage, "{} is not a flag of sqoop export",
                  may_hold_password ? spelled.substr(0, 2) : MaskSecrets(spelled))
          .Hint("see wharf sqoop --help");
    }
    if (family->treatment == Family::kRefused)
      throw Error(Code::kUsage, "{} cannot be honoured: {}", spelled, family->remark);
    if (!takes_value && end < word.size()) throw Error(Code::kUsage, "{} takes no value", spelled);
    std::string value;
    if (takes_value)
      value = end < word.size() ? word.substr(is_count ? end : end + 1) : Take(spelled);

    if (family->treatment == Family::kNoted) {
      noted_[family].push_back(spelled);
    } else if (family->is_own) {
      arguments_.own_options.emplace_back(name, takes_value ? value : "true");
    } else if (arguments_.flags.try_emplace(name, value).first->second != value) {
      throw Error(Code::kUsage, "{} is given twice, with different values", spelled);
    }
  }

  std::span<const std::string> words_;
  std::string last_;
  Arguments arguments_;
  std::map<const Family*, std::vector<std::string>> noted_;
};

std::vector<std::string> ReadOptionsFile(const std::string& path) {
  std::string text = ReplaceAll(ReadFile(path), "\r\n", "\n");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::vector<std::string> words;
  std::string word;
  for (const std::string& written : Split(text, '\n')) {
    const std::string_view line = Trim(written);
    if (line.empty() || line.starts_with('#')) continue;
    word += line;
    if (word.ends_with('\\')) {
      word.pop_back();
    } else {
      words.push_back(WithoutOuterQuotes(std::exchange(word, ""), "\"'"));
    }
  }
  if (!word.empty())
    throw Error(Code::kUsage, "ends in a backslash, with no line to follow").At({path});
  return words;
}

std::optional<char> CharacterOfCode(std::string_view digits, int base) {
  uint8_t code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  if (error != std::errc() || end != digits.end() || code > 127) return std::nullopt;
  return static_cast<char>(code);
}

std::optional<char> CharacterOfLetter(char letter) {
  const size_t index = std::string_view(R"(bnrt"'\)").find(letter);
  if (index == std::string_view::npos) return std::nullopt;
  return "\b\n\r\t\"'\\"[index];
}

}  // namespace

std::optional<std::string> Arguments::Find(const std::string& flag) const {
  const auto found = flags.find(flag);
  return found == flags.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> ExpandOptionsFiles(std::span<const std::string> words) {
  std::vector<std::string> expanded;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--options-file") {
      expanded.push_back(words[i]);
    } else if (++i < words.size()) {
      expanded.append_range(ReadOptionsFile(words[i]));
    } else {
      throw Error(Code::kUsage, "--options-file needs a value");
    }
  }
  return expanded;
}

Arguments ParseArguments(std::span<const std::string> words) { return Parser(words).Parse(); }

bool OnlyShapesRows(std::string_view name) {
  const Family* const family = FindFlag(name).family;
  return family != nullptr && family->treatment == Family::kShapesRows;
}

std::optional<char> ParseDelimiter(std::string_view name, std::string_view text) {
  std::optional<char> character;
  if (text.size() == 1 && static_cast<unsigned char>(text.front()) < 128) {
    character = text.front();
  } else if (text.starts_with("\\0x") || text.starts_with("\\0X")) {
    character = CharacterOfCode(text.substr(3), 16);
  } else if (text.starts_with("\\0")) {
    character = CharacterOfCode(text.substr(1), 8);
  } else if (text.size() == 2 && text.front() == '\\') {
    character = CharacterOfLetter(text.back());
  }
  // Of a longer text Sqoop takes the first character, and leaves the rest in the values.
  if (!character) {
    throw Error(Code::kUsage, "{} takes one character of ASCII, not {}", name, Quoted(text))
        .Hint(R"(write it as it is, or as in \t, \001 or \0x20)");
  }
  return character == '\0' ? std::nullopt : character;
}

std::string UnescapeJava(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    std::optional<char> escaped;
    size_t length = 2;
    if (text.starts_with("\\u") && text.size() >= 6) {
      escaped = CharacterOfCode(text.substr(2, 4), 16);
      length = 6;
    } else if (text.size() >= 2 && text.front() == '\\' && IsDigit(text[1])) {
      length = std::min({text.find_first_not_of("01234567", 1), text.size(), size_t{4}});
      escaped = CharacterOfCode(text.substr(1, length - 1), 8);
    } else if (text.size() >= 2 && text.front() == '\\') {
      escaped = CharacterOfLetter(text[1]);
    }
    plain += escaped.value_or(text.front());
    text.remove_prefix(escaped ? length : 1);
  }
  return plain;
}

std::string WithoutOuterQuotes(std::string_view word, std::string_view quotes) {
  const bool is_quoted =
      word.size() >= 2 && word.front() == word.back() && quotes.contains(word.front());
  return std::string(is_quoted ? word.substr(1, word.size() - 2) : word);
}

}  // namespace wharf::sqoop
