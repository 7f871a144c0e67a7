#pragma once

// The commands that work on the catalog.

#include <span>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace wharf::cli {

struct VerbOption {
  std::string_view name;
  /// Empty for a flag. One that ends in "..." can be repeated.
  std::string_view placeholder;
  std::string_view help;
};

struct Verb {
  /// One word or two.
  std::string_view name;
  /// Its arguments, as in "FILE [PATH]".
  std::string_view places;
  std::string_view help;
  std::vector<VerbOption> options;
  /// Gets its arguments by their names in lower case, and its options. Returns the exit status.
  int (*run)(const Json& given);
};

std::vector<Verb> AccountVerbs();
std::vector<Verb> ObjectVerbs();
std::vector<Verb> RunVerbs();

constexpr VerbOption kJsonOption = {"json", "", "Print JSON."};

void Print(std::string_view text);
/// Those members of each item as a table, or under `--json` all of them.
int PrintItems(const Json& given, const Json& items, std::initializer_list<const char*> columns);

/// Runs the `objects`, which have inputs first, in workers of this process until one fails. What
/// they trigger runs too, once, after all its inputs. Prints the logs unless `given` has `json`.
/// Returns the runs, that of the first object first.
std::vector<Json> RunHere(Catalog& catalog, std::vector<int64_t> objects, const Json& arguments,
                          const Json& given);
/// The worst, as for an export.
int ExitStatusOf(std::span<const Json> runs);
/// `wharf apply`. Reads `file`, `run`, `dry-run` and `json`.
int ApplyFile(const Json& given);

}  // namespace wharf::cli
