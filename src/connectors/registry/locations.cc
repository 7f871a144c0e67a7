#include "connectors/registry/locations.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/file_sink.h"
#include "connectors/files/file_source.h"
#include "connectors/postgres/postgres_database.h"
#include "connectors/sql/sql_sink.h"
#include "connectors/sqlite/sqlite_database.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

struct Location {
  /// In lower case; empty for a path.
  std::string scheme;
  /// With placeholders expanded, so it may hold secrets.
  std::string text;

  explicit Location(const std::string& given) : text(ExpandPlaceholders(given)) {
    if (text.empty()) throw Error(Code::kUsage, "a source or target is empty");
    const size_t end = text.find("://");
    if (end != std::string::npos && !text.substr(0, end).contains('/'))
      scheme = LowerAscii(text.substr(0, end));
    if (scheme == "file") {
      text = PercentDecode(text.substr(end + 3));
      scheme.clear();
    } else if (scheme.empty() && MaskSecrets(text) != text && !text.contains('/')) {
      // Taken for a file's name, it would show up in messages.
      throw Error(Code::kUsage, "a location that holds a password must be a URL")
          .Hint("the form is postgresql://user@host/database");
    }
  }

  Error Unsupported(std::string_view end, std::string_view choices) const {
    return Error(Code::kUsage, "{}:// is not supported as a {}", MaskSecrets(scheme), end)
        .Hint(fmt::format("a {} is {}", end, choices));
  }
};

std::unique_ptr<Source> OpenSource(const ExportRequest& request) {
  const Location location(request.source);
  if (!location.scheme.empty())
    throw location.Unsupported("source", "a file, a glob, a folder or -");
  return OpenFileSource(location.text, request.read);
}

std::unique_ptr<Sink> MakeSink(const ExportRequest& request) {
  const Location location(request.target);
  const bool is_postgres = location.scheme == "postgresql" || location.scheme == "postgres";
  if (!is_postgres && !location.scheme.empty())
    throw location.Unsupported("target", "a file, a SQLite database, a postgresql:// URL or -");
  if (!is_postgres && FormatOfExtension(location.text) != "SQLite")
    return MakeFileSink(location.text, request);
  const WriteOptions& write = request.write;
  if (!write.format.empty() || write.delimiter || !write.compression.empty()) {
    throw Error(Code::kUsage,
                "--to-format, --to-delimiter and --compression do not apply to a database");
  }
  return MakeSqlSink(
      is_postgres ? ConnectPostgres(location.text, request) : OpenSqlite(location.text, request),
      request);
}

}  // namespace

Connectors AllConnectors() { return {OpenSource, MakeSink}; }

}  // namespace wharf
