#include "connectors/registry/locations.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/location.h"
#include "connectors/registry/known_connectors.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

/// Whether what would be taken for a path is rather a connection string, or a URL with a slip in
/// its scheme. As a file's name it would show up in messages.
bool SeemsToHoldPassword(const std::string& text) {
  const bool has_secret_setting = MaskSecrets(text) != text;
  if (has_secret_setting && !text.contains('/')) return true;
  const bool has_login = text.find('@', text.find(':')) != std::string::npos;
  std::error_code absent;
  return (has_login || (has_secret_setting && text.find_first_of(" ;?") != std::string::npos)) &&
         FormatOfExtension(text).empty() && !std::filesystem::exists(text, absent);
}

Error UnknownScheme(const std::string& scheme) {
  std::vector<std::string> known;
  for (const ConnectorSpec& connector : KnownConnectors()) {
    for (const std::string_view name : connector.schemes)
      known.push_back(std::string(name) + "://");
  }
  return Error(Code::kUsage, "{}:// is not supported", MaskSecrets(scheme))
      .Hint(fmt::format(
          "a location is a file, a folder, a SQLite database, a {} or {} URL, odbc:SETTINGS or -",
          Join(std::span(known).first(known.size() - 1), ", "), known.back()));
}

struct Address {
  const ConnectorSpec* connector;
  /// With placeholders expanded, so it may hold secrets.
  std::string text;
};

Address Resolve(const std::string& given) {
  std::string text = ExpandPlaceholders(given);
  if (text.empty()) throw Error(Code::kUsage, "a source or target is empty");
  for (const ConnectorSpec& connector : KnownConnectors()) {
    if (connector.is_connection_string != nullptr && connector.is_connection_string(text))
      return {&connector, text};
  }
  std::string scheme = SchemeOf(text);
  if (scheme == "file") {
    text = PercentDecode(text.substr(scheme.size() + 3));
    scheme.clear();
  } else if (scheme.empty() && SeemsToHoldPassword(text)) {
    throw Error(Code::kUsage, "a location that holds a password must be a URL")
        .Hint("the form is postgresql://user@host/database; for a path, put file:// before it");
  }
  for (const ConnectorSpec& connector : KnownConnectors()) {
    if (std::ranges::contains(connector.schemes, scheme) ||
        std::ranges::contains(connector.aliases, scheme) ||
        (connector.claims != nullptr && connector.claims(scheme, text)))
      return {&connector, text};
  }
  throw UnknownScheme(scheme);
}

Address ResolveSource(const ExportRequest& request) {
  Address source = Resolve(request.source);
  if (!source.connector->open_source)
    throw Error(Code::kUsage, "{}:// can be a target, but not a source", SchemeOf(source.text));
  return source;
}

Address ResolveTarget(const ExportRequest& request) {
  Address target = Resolve(request.target);
  const bool is_files = target.connector == &KnownConnectors().back();
  for (const ConnectorSpec& connector : KnownConnectors()) {
    if (is_files && connector.claims_target_file &&
        connector.claims_target_file(target.text, request))
      return {&connector, target.text};
  }
  return target;
}

bool Takes(const ConnectorSpec& target, std::string_view option) {
  return std::ranges::contains(target.target_options, option);
}

void RefuseForeignOptions(const ConnectorSpec& target, const ExportRequest& request) {
  for (const std::string& name : std::views::keys(request.given)) {
    const auto takes = [&](const ConnectorSpec& connector) { return Takes(connector, name); };
    if (!takes(target) && std::ranges::any_of(KnownConnectors(), takes))
      throw Error(Code::kUsage, "--{} does not apply to {}", name, target.name);
  }
}

std::unique_ptr<Source> OpenSource(const ExportRequest& request) {
  const Address source = ResolveSource(request);
  return source.connector->open_source(source.text, request);
}

TableSet OpenTables(const ExportRequest& request) {
  const Address source = ResolveSource(request);
  if (!source.connector->open_tables) {
    throw Error(Code::kUsage, "--tables needs one snapshot of all tables, which {} cannot give",
                source.connector->name)
        .Hint("export them one at a time, with --source-table");
  }
  const Address target = Resolve(request.target);
  if (target.connector->aim_at_table == nullptr)
    throw Error(Code::kUsage, "--tables needs a target with several tables");
  if (target.connector->is_one_table != nullptr && target.connector->is_one_table(target.text))
    throw Error(Code::kUsage, "--tables needs a database or a folder as the target");
  return source.connector->open_tables(source.text, request);
}

void AimAtTable(const std::string& table, ExportRequest& request) {
  Resolve(request.target).connector->aim_at_table(table, request);
}

std::unique_ptr<Sink> MakeSink(const ExportRequest& request) {
  const Address target = ResolveTarget(request);
  RefuseForeignOptions(*target.connector, request);
  return target.connector->make_sink(target.text, request);
}

/// The AWS library would otherwise ask a host that the user did not name for credentials.
void DisableInstanceMetadata() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread that reads the environment has started.
  setenv("AWS_EC2_METADATA_DISABLED", "true", 0);
}

}  // namespace

std::string FileLocation(const std::string& path) {
  return "file://" + PercentEncode(path, "/-._");
}

bool IsDatabase(const std::string& location) { return Resolve(location).connector->is_database; }

bool KeepsOwnDoubts(const std::string& location) {
  return Takes(*Resolve(location).connector, "assume");
}

std::vector<std::string> TablesAt(const std::string& location) {
  const Address address = Resolve(location);
  if (!address.connector->list_tables)
    throw Error(Code::kUsage, "only the tables of a database can be listed");
  return address.connector->list_tables(address.text, {.source = location});
}

void Probe(const std::string& location) {
  const Address address = Resolve(location);
  DisableInstanceMetadata();
  ExportRequest request = {.source = location, .target = location, .dry_run = true};
  address.connector->probe(address.text, request);
}

Connectors AllConnectors() {
  DisableInstanceMetadata();
  return {OpenSource, MakeSink, OpenTables, AimAtTable};
}

}  // namespace wharf
