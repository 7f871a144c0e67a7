#include "cli/sqoop_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/secrets.h"
#include "base/shell_words.h"
#include "base/strings.h"
#include "base/terminal_text.h"
#include "connectors/files/location.h"
#include "connectors/storage/whole_files.h"
#include "engine/options.h"
#include "sqoop/hadoop.h"
#include "sqoop/jdbc.h"
#include "sqoop/translation.h"

namespace wharf::cli {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no thread has started.
void SetVariables(const sqoop::Properties& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

std::string AskPassword() {
  const char* const typed = getpass("Enter password: ");
  if (typed == nullptr) throw Error(Code::kUsage, "-P could not read a password");
  return typed;
}
// NOLINTEND(concurrency-mt-unsafe)

class SqoopCommand {
 public:
  explicit SqoopCommand(sqoop::Arguments arguments)
      : arguments_(std::move(arguments)),
        hadoop_(arguments_),
        export_(sqoop::Translate(arguments_)) {
    if (arguments_.Get("connect").empty()) throw Error(Code::kUsage, "--connect is needed");
    if (std::ranges::count_if(std::array{"password", "password-file", "P"},
                              [&](const char* flag) { return arguments_.Has(flag); }) > 1)
      throw Error(Code::kUsage, "only one of --password, --password-file and -P can be given");
    const std::optional<std::string> settings = arguments_.Find("connection-param-file");
    login_ =
        sqoop::ParseJdbc(arguments_.Get("connect"),
                         settings ? sqoop::ReadPropertiesFile(*settings) : sqoop::Properties());
    login_.user = arguments_.Find("username").value_or(login_.user);
    if (arguments_.Has("password")) login_.password = arguments_.Get("password");
    if (arguments_.Has("export-dir")) export_.source = hadoop_.Locate(export_.source);
    if (arguments_.Has("password-file")) {
      password_file_ = hadoop_.Locate(arguments_.Get("password-file"));
      login_.password.reset();
      if (SchemeOf(password_file_).empty())
        export_.options.emplace_back("password-file", std::exchange(password_file_, ""));
    }
    if (!login_.time_zone.empty() &&
        !std::ranges::contains(export_.options, "time-zone", &sqoop::Options::value_type::first))
      export_.options.emplace_back("time-zone", login_.time_zone);
    NoteIdle(hadoop_.idle(), "no Hadoop job runs");
    NoteIdle(login_.idle, "no JDBC driver is used");
  }

  Command Make() {
    const bool prints = arguments_.Has("print-command");
    Command command = {.verb = prints ? Command::Verb::kPrint : Command::Verb::kExport,
                       .json = arguments_.Has("json")};
    for (const auto& [name, value] : export_.options)
      FindOption(name)->Apply(command.request, value);
    if (prints) {
      command.text = Spelled();
    } else {
      SetVariables(hadoop_.EnvironmentFor(export_.source));
      command.request.source = export_.source;
      command.request.target = login_.Location(HasPassword() ? PlaceholderFor(Password()) : "");
    }
    for (const std::string& note : export_.notes) fmt::print(stderr, "note: {}\n", Printable(note));
    return command;
  }

 private:
  void NoteIdle(std::span<const std::string> names, std::string_view why) {
    if (!names.empty())
      export_.notes.push_back(fmt::format("no effect: {}; {}", Join(names, ", "), why));
  }

  bool HasPassword() const {
    return !login_.password.value_or("").empty() || arguments_.Has("P") || !password_file_.empty();
  }

  std::string Password() const {
    if (arguments_.Has("P")) return AskPassword();
    if (password_file_.empty()) return login_.password.value_or("");
    const Location file = Locate(password_file_);
    const std::optional<std::string> text = ReadText(*file.storage, file.path);
    if (!text) throw Error(Code::kNotFound, "the --password-file {} does not exist", file.path);
    return text->substr(0, text->find_last_not_of("\r\n") + 1);
  }

  /// It shows no secret, but names the variables that must hold them.
  std::string Spelled() {
    std::vector<std::string> words;
    std::vector<std::string> secrets;
    for (const auto& [name, value] : hadoop_.EnvironmentFor(export_.source)) {
      name.contains("KEY") || name.contains("TOKEN")
          ? secrets.push_back(name)
          : words.push_back(name + "=" + ShellWord(value));
    }
    if (HasPassword()) secrets.emplace_back("DB_PASSWORD");
    const auto shown = [](const std::string& location) {
      const std::string bare =
          ReplacePlaceholders(location, [](auto, const auto&) { return std::string("***"); });
      const std::string masked = MaskSecrets(bare);
      const std::string rest = bare.substr(std::min(masked.size(), bare.size()));
      const bool has_only_placeholders = bare.starts_with(masked) && MaskSecrets(rest) == rest;
      return has_only_placeholders ? location : masked;
    };
    login_.location = shown(login_.location);
    words.append_range(std::array<std::string, 3>{
        "wharf export", ShellWord(shown(export_.source)),
        ShellWord(login_.Location(HasPassword() ? "${env:DB_PASSWORD}" : ""))});
    for (const auto& [name, value] : export_.options) {
      words.push_back("--" + name);
      if (FindOption(name)->arity != Option::Arity::kFlag) words.push_back(ShellWord(value));
    }
    if (!secrets.empty()) export_.notes.push_back("set in the environment: " + Join(secrets, ", "));
    return Join(words, " ") + "\n";
  }

  sqoop::Arguments arguments_;
  sqoop::Hadoop hadoop_;
  sqoop::Translation export_;
  sqoop::Login login_;
  /// Where it is not on this machine.
  std::string password_file_;
};

}  // namespace

Command ParseSqoop(std::span<const std::string> words) {
  // An options file may hold the name of the tool too.
  std::vector<std::string> expanded = sqoop::ExpandOptionsFiles(words);
  const auto tool = std::ranges::find_if(
      expanded, [](const std::string& word) { return word != "--print-command"; });
  if (tool == expanded.end() || *tool != "export") {
    throw Error(Code::kUsage, "of Sqoop's tools, only export is supported")
        .Hint("in place of an import, name the database as the source of wharf export");
  }
  expanded.erase(tool);
  return SqoopCommand(sqoop::ParseArguments(expanded)).Make();
}

}  // namespace wharf::cli
