#include "connectors/registry/locations.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/file_sink.h"
#include "connectors/files/file_source.h"
#include "connectors/files/location.h"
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

struct Address {
  /// In lower case; empty for a path.
  std::string scheme;
  /// With placeholders expanded, so it may hold secrets.
  std::string text;

  explicit Address(const std::string& given) : text(ExpandPlaceholders(given)) {
    if (text.empty()) throw Error(Code::kUsage, "a source or target is empty");
    scheme = SchemeOf(text);
    if (odbc::IsOdbcLocation(text)) {
      scheme = "odbc";
    } else if (scheme == "file") {
      text = PercentDecode(text.substr(scheme.size() + 3));
      scheme.clear();
    } else if (scheme.empty() && SeemsToHoldPassword(text)) {
      throw Error(Code::kUsage, "a location that holds a password must be a URL")
          .Hint("the form is postgresql://user@host/database; for a path, put file:// before it");
    }
  }

  bool NamesFiles() const { return scheme.empty() || IsStoreScheme(scheme); }

  Error Unsupported(std::string_view end, std::string_view choices) const {
    return Error(Code::kUsage, "{}:// is not supported as a {}", MaskSecrets(scheme), end)
        .Hint(fmt::format("a {} is {}", end, choices));
  }
};

std::unique_ptr<Source> OpenSource(const ExportRequest& request) {
  const Address location(request.source);
  if (!location.NamesFiles())
    throw location.Unsupported(
        "source", "a file, a glob, a folder, an s3://, gs://, abfs:// or hdfs:// URL, or -");
  return OpenFileSource(Locate(location.text), request);
}

std::unique_ptr<Sink> MakeSink(const ExportRequest& request) {
  const Address location(request.target);
  const bool is_postgres = location.scheme == "postgresql" || location.scheme == "postgres";
  const bool is_mysql = location.scheme == "mysql" || location.scheme == "mariadb";
  const bool is_odbc = location.scheme == "odbc";
  if (!is_postgres && !is_mysql && !is_odbc && !location.NamesFiles())
    throw location.Unsupported(
        "target",
        "a file, a folder, a SQLite database, a postgresql://, mysql://, oracle://, "
        "s3://, gs://, abfs:// or hdfs:// URL, odbc:SETTINGS or -");
  const bool is_sqlite = location.scheme.empty() && !location.text.ends_with('/') &&
                         FormatOfExtension(location.text) == "SQLite";
  if (location.NamesFiles() && !is_sqlite) return MakeFileSink(Locate(location.text), request);
  if (!request.partition_by.empty() || request.all_partitions)
    throw Error(Code::kUsage, "--partition-by and --all-partitions do not apply to a database");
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

Connectors AllConnectors() {
  // The AWS library would otherwise ask a host that the user did not name for credentials.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread that reads the environment has started.
  setenv("AWS_EC2_METADATA_DISABLED", "true", 0);
  return {OpenSource, MakeSink};
}

}  // namespace wharf
