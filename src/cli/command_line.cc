#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/sqoop_command.h"
#include "engine/options.h"

namespace wharf::cli {
namespace {

void AddOption(CLI::App& app, const Option& option, ExportRequest& request) {
  const std::string flag = fmt::format("--{}", option.name);
  if (option.arity == Option::Arity::kFlag) {
    app.add_flag_callback(flag, [&] { option.Apply(request, "true"); });
    return;
  }
  app.add_option(flag,
                 [&](const CLI::results_t& values) {
                   if (values.size() > 1 && option.arity == Option::Arity::kOne)
                     throw Error(Code::kUsage, "--{} is given more than once", option.name);
                   for (const std::string& value : values) option.Apply(request, value);
                   return true;
                 })
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// Names only an unknown option, since any other stray argument could be a password.
void RefuseExtras(const std::vector<std::string>& extras, std::string_view verb) {
  const std::string help = fmt::format("see wharf {} --help", verb);
  for (const std::string& extra : extras) {
    if (extra.size() < 2 || !extra.starts_with('-') || extra == "--") continue;
    const std::string name =
        extra.substr(0, extra.starts_with("--") ? extra.find_first_of("=: ") : 2);
    throw Error(Code::kUsage, "{} is not an option of wharf {}", name, verb)
        .Hint(name.contains("password")
                  ? "give a password with --password-file, or with ${env:NAME} in the URL"
                  : help);
  }
  if (std::ranges::count(extras, "--") < std::ssize(extras)) {
    throw Error(Code::kUsage, "too many arguments")
        .Hint("put a glob in quotes, as in 'logs/*.csv'; " + help);
  }
}

Command Printing(std::string text) { return {.text = std::move(text)}; }

/// `arguments` follow the verb. `places` describes those that must be given.
void Parse(CLI::App& app, std::span<const std::string> arguments, std::string_view verb,
           const std::string& last_place, std::string_view places) {
  const std::string hint = fmt::format("see wharf {} --help", verb);
  app.allow_extras();
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw Error(Code::kUsage, "{}", MaskSecrets(error.what())).Hint(hint);
  }
  RefuseExtras(app.remaining(), verb);
  if (!last_place.empty() && app.count(last_place) == 0)
    throw Error(Code::kUsage, "wharf {} needs {}", verb, places).Hint(hint);
}

Command ParseInstall(std::span<const std::string> arguments) {
  if (arguments.empty() || arguments.size() > 2 || arguments.front() != "hyper")
    throw Error(Code::kUsage, "only hyper can be installed").Hint("see wharf install --help");
  return {.verb = Command::Verb::kInstall, .text = arguments.size() == 2 ? arguments.back() : ""};
}

Command ParseState(std::span<const std::string> arguments) {
  bool resets = !arguments.empty() && arguments.front() == "reset";
  if (!arguments.empty() && (resets || arguments.front() == "show" || arguments.front() == "list"))
    arguments = arguments.subspan(1);
  Command command;
  CLI::App app;
  app.add_option("TARGET", command.request.target);
  app.add_flag("--json", command.json);
  app.add_flag("--all", command.all);
  app.add_flag_callback("--reset", [&] { resets = true; });
  for (const OptionGroup& group : OptionGroups()) {
    for (const Option& option : group.options) {
      if (std::ranges::contains(kStateOptions, option.name))
        AddOption(app, option, command.request);
    }
  }
  Parse(app, arguments, "state", "TARGET", "a TARGET");
  command.verb = resets ? Command::Verb::kResetState : Command::Verb::kShowState;
  return command;
}

Command ParseVerb(const Verb& verb, std::span<const std::string> arguments) {
  Json given = Json::object();
  CLI::App app;
  std::string last_place;
  for (const std::string& place : Split(verb.places, ' ')) {
    if (place.empty()) continue;
    if (!place.starts_with('[')) last_place = place;
    const std::string name = ReplaceAll(ReplaceAll(place, "[", ""), "]", "");
    app.add_option_function<std::string>(
        name, [&given, name](const std::string& value) { given[LowerAscii(name)] = value; });
  }
  for (const VerbOption& option : verb.options) {
    const std::string flag = fmt::format("--{}", option.name);
    if (option.placeholder.empty()) {
      app.add_flag_callback(flag, [&] { given[option.name] = true; });
      continue;
    }
    const bool repeats = option.placeholder.ends_with("...");
    app.add_option(flag,
                   [&, repeats](const CLI::results_t& values) {
                     given[option.name] = repeats ? Json(values) : Json(values.front());
                     return true;
                   })
        ->multi_option_policy(repeats ? CLI::MultiOptionPolicy::TakeAll
                                      : CLI::MultiOptionPolicy::Throw);
  }
  Parse(app, arguments, verb.name, last_place, verb.places);
  return {.verb = Command::Verb::kOther, .run = [run = verb.run, given] { return run(given); }};
}

std::vector<Verb> CatalogVerbs() {
  std::vector<Verb> verbs = RunVerbs();
  verbs.append_range(ObjectVerbs());
  verbs.append_range(AccountVerbs());
  return verbs;
}

/// For any first word but those of an export, its inspection and its state.
Command ParseOther(std::span<const std::string> words, bool asks_help) {
  const std::vector<Verb> verbs = CatalogVerbs();
  std::vector<Verb> family;
  for (const Verb& verb : verbs) {
    const std::vector<std::string> name = Split(verb.name, ' ');
    if (words.empty() || name.front() != words.front()) continue;
    family.push_back(verb);
    if (name.size() <= words.size() && name.back() == words[name.size() - 1])
      return asks_help ? Printing(VerbHelp(verb)) : ParseVerb(verb, words.subspan(name.size()));
  }
  if (asks_help) return Printing(family.empty() ? MainHelp(verbs) : VerbsHelp(family));
  throw(family.empty()
            ? Error(Code::kUsage, "{} is not a command", Quoted(MaskSecrets(words.front())))
            : Error(Code::kUsage, "wharf {} needs one of its commands", words.front()))
      .Hint(fmt::format("see wharf {}--help", family.empty() ? "" : words.front() + " "));
}

/// For export and inspect.
Command ParseRequest(const std::string& verb, std::span<const std::string> arguments) {
  const bool exports = verb == "export";
  Command command = {.verb = exports ? Command::Verb::kExport : Command::Verb::kInspect};
  CLI::App app;
  app.add_option("SOURCE", command.request.source);
  if (exports) {
    app.add_option("TARGET", command.request.target);
  } else {
    app.add_option("--rows", command.first_rows);
  }
  app.add_flag("--json", command.json);
  for (const OptionGroup& group : OptionGroups()) {
    if (!exports && !group.concerns_source) continue;
    for (const Option& option : group.options) AddOption(app, option, command.request);
  }
  Parse(app, arguments, verb, exports ? "TARGET" : "SOURCE",
        exports ? "a SOURCE and a TARGET" : "a SOURCE");
  return command;
}

}  // namespace

Command ParseCommandLine(std::span<const std::string> arguments) {
  if (arguments.empty())
    throw Error(Code::kUsage, "a command is needed")
        .Hint("try wharf export orders.csv orders.db, or see wharf --help");
  // Only the completion scripts call this. Its words are another command's, --help among them.
  if (arguments[0] == "complete") return Printing(Complete(CatalogVerbs(), arguments.subspan(1)));
  const bool asks_help = std::ranges::contains(arguments, "--help") ||
                         std::ranges::contains(arguments, "-h") || arguments[0] == "help";
  const std::string& verb = arguments[0] == "help" ? arguments.back() : arguments[0];
  if (verb == "--version") return Printing("wharf " WHARF_VERSION "\n");
  if (verb == "task" && arguments.size() == 1) return {.verb = Command::Verb::kTask};
  if (verb == "install")
    return asks_help ? Printing(InstallHelp()) : ParseInstall(arguments.subspan(1));
  if (verb == "completion")
    return Printing(asks_help ? CompletionHelp() : CompletionScript(arguments.subspan(1)));
  if (verb == "sqoop") return asks_help ? Printing(SqoopHelp()) : ParseSqoop(arguments.subspan(1));
  if (verb == "state") return asks_help ? Printing(StateHelp()) : ParseState(arguments.subspan(1));
  const bool exports = verb == "export";
  if (!exports && verb != "inspect")
    return ParseOther(arguments.subspan(arguments[0] == "help" ? 1 : 0), asks_help);
  if (asks_help) return Printing(exports ? ExportHelp() : InspectHelp());
  return ParseRequest(verb, arguments.subspan(1));
}

}  // namespace wharf::cli
