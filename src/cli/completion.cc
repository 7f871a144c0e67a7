#include "cli/completion.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/strings.h"
#include "cli/help.h"

namespace wharf::cli {
namespace {

constexpr std::string_view kBash = R"sh(_wharf() {
  mapfile -t COMPREPLY < <(command wharf complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
  COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
}
complete -o default -F _wharf wharf
)sh";

constexpr std::string_view kZsh = R"sh(#compdef wharf
_wharf() {
  local -a offers=(${(f)"$(command wharf complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( $#offers )); then
    offers=("${(@)offers/$'\t'/:}")
    _describe wharf offers
  else
    compset -P '--[a-z-]##='
    _files
  fi
}
# From a folder in fpath this file is the function's body; otherwise it is being sourced.
if [[ $funcstack[1] == _wharf ]]; then _wharf; else compdef _wharf wharf; fi
)sh";

constexpr std::string_view kFish = R"sh(function __wharf_has_offers
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l word (commandline --current-token --cut-at-cursor)
    set -g __wharf_offers (command wharf complete $before[2..] "$word" 2>/dev/null)
    set -q __wharf_offers[1]
end
complete --command wharf --condition __wharf_has_offers --no-files --arguments '$__wharf_offers'
)sh";

/// Each word with its description.
using Offers = std::map<std::string, std::string_view>;

/// The words of a placeholder such as "drop|null" or "[reset]". None where it stands for any value.
Offers Choices(std::string_view placeholder, std::string_view prefix = "") {
  if (placeholder.starts_with('[') && placeholder.ends_with(']'))
    placeholder = placeholder.substr(1, placeholder.size() - 2);
  Offers offers;
  for (const std::string& choice : Split(placeholder, '|')) {
    if (choice.empty() || choice.front() < 'a' || choice.front() > 'z') return {};
    offers[std::string(prefix) + choice];
  }
  return offers;
}

Offers ValuesOf(const Verb& verb, std::string_view flag, std::string_view prefix = "") {
  if (!flag.starts_with("--")) return {};
  const auto option = std::ranges::find(verb.options, flag.substr(2), &VerbOption::name);
  return option == verb.options.end() ? Offers() : Choices(option->placeholder, prefix);
}

/// `before` are the words between the verb's name and `word`.
Offers OffersWithin(const Verb& verb, std::span<const std::string> before, std::string_view word) {
  if (!word.starts_with('-'))
    return before.empty() ? Choices(verb.places.substr(0, verb.places.find(' ')))
                          : ValuesOf(verb, before.back());
  if (const size_t equals = word.find('='); equals != std::string_view::npos)
    return ValuesOf(verb, word.substr(0, equals), word.substr(0, equals + 1));
  Offers offers = {{"--help", ""}};
  for (const VerbOption& option : verb.options)
    offers[fmt::format("--{}", option.name)] = option.help;
  return offers;
}

Offers OffersAfter(std::span<const Verb> verbs, std::span<const std::string> before,
                   std::string_view word) {
  if (before.empty() && word.starts_with('-')) return {{"--help", ""}, {"--version", ""}};
  Offers offers;
  for (const Verb& verb : verbs) {
    if (verb.help.empty()) continue;
    const std::vector<std::string> name = Split(verb.name, ' ');
    if (std::ranges::starts_with(before, name))
      return OffersWithin(verb, before.subspan(name.size()), word);
    if (std::ranges::starts_with(name, before))
      offers[name[before.size()]] = name.size() == before.size() + 1 ? verb.help : "";
  }
  return offers;
}

}  // namespace

std::string CompletionHelp() {
  return R"(Prints the script that completes Wharf's commands, options and their values in a shell.

Usage:
  wharf completion bash|zsh|fish

Examples:
  source <(wharf completion bash)   in ~/.bashrc
  source <(wharf completion zsh)    in ~/.zshrc, after compinit
  wharf completion fish | source    in ~/.config/fish/config.fish
)";
}

std::string CompletionScript(std::span<const std::string> arguments) {
  for (const auto& [shell, script] : {std::pair{"bash", kBash}, {"zsh", kZsh}, {"fish", kFish}}) {
    if (arguments.size() == 1 && arguments.front() == shell) return std::string(script);
  }
  throw Error(Code::kUsage, "wharf completion needs bash, zsh or fish")
      .Hint("see wharf completion --help");
}

std::string Complete(std::span<const Verb> catalog_verbs, std::span<const std::string> words) {
  if (words.empty()) return "";
  std::vector<Verb> verbs = BasicVerbs();
  verbs.append_range(catalog_verbs);
  std::vector before(words.begin(), words.end() - 1);
  // Bash makes three words of --mode=append.
  std::erase(before, "=");
  std::string lines;
  for (const auto& [offer, help] : OffersAfter(verbs, before, words.back())) {
    if (offer.starts_with(words.back()))
      lines += fmt::format("{}{}{}\n", offer, help.empty() ? "" : "\t", help);
  }
  return lines;
}

}  // namespace wharf::cli
