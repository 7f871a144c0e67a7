#include "connectors/registry/locations.h"

#include <algorithm>
#include <filesystem>

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/file_sink.h"
#include "connectors/files/file_source.h"
#include "connectors/mysql/mysql_database.h"
#include "connectors/odbc/odbc_database.h"
#include "connectors/postgres/postgres_database.h"
#include "connectors/sql/sql_sink.h"
#include "connectors/sqlite/sqlite_database.h"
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
    if (odbc::IsOdbcLocation(text)) {
      scheme = "odbc";
    } else if (scheme == "file") {
      text = PercentDecode(text.substr(end + 3));
      scheme.clear();
    } else if (scheme.empty() && SeemsToHoldPassword(text)) {
      throw Error(Code::kUsage, "a location that holds a password must be a URL")
          .Hint("the form is postgresql://user@host/database; for a path, put file:// before it");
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
  return OpenFileSource(location.text, request);
}

std::unique_ptr<Sink> MakeSink(const ExportRequest& request) {
  const Location location(request.target);
  const bool is_postgres = location.scheme == "postgresql" || location.scheme == "postgres";
  const bool is_mysql = location.scheme == "mysql" || location.scheme == "mariadb";
  const bool is_odbc = location.scheme == "odbc";
  if (!is_postgres && !is_mysql && !is_odbc && !location.scheme.empty())
    throw location.Unsupported("target",
                               "a file, a SQLite database, a postgresql://, mysql:// or oracle:// "
                               "URL, odbc:SETTINGS or -");
  if (location.scheme.empty() && FormatOfExtension(location.text) != "SQLite")
    return MakeFileSink(location.text, request);
  const WriteOptions& write = request.write;
  if (!write.format.empty() || write.delimiter || !write.compression.empty()) {
    throw Error(Code::kUsage,
                "--to-format, --to-delimiter and --compression do not apply to a database");
  }
  if (is_mysql) return MakeSqlSink(ConnectMysql(location.text, request), request);
  if (is_odbc) return MakeSqlSink(ConnectOdbc(request), request);
  return MakeSqlSink(
      is_postgres ? ConnectPostgres(location.text, request) : OpenSqlite(location.text, request),
      request);
}

}  // namespace

Connectors AllConnectors() { return {OpenSource, MakeSink}; }

}  // namespace wharf
