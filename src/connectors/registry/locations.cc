#include "connectors/registry/locations.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/file_sink.h"
#include "connectors/files/file_source.h"
#include "connectors/files/location.h"
#include "connectors/hive/hive_sink.h"
#include "connectors/hive/hive_source.h"
#include "connectors/hyper/extract_sink.h"
#include "connectors/hyper/install.h"
#include "connectors/maprdb/maprdb_sink.h"
#include "connectors/mysql/mysql_database.h"
#include "connectors/mysql/mysql_snapshot.h"
#include "connectors/odbc/odbc_database.h"
#include "connectors/odbc/odbc_snapshot.h"
#include "connectors/postgres/postgres_database.h"
#include "connectors/postgres/postgres_snapshot.h"
#include "connectors/powerbi/powerbi_sink.h"
#include "connectors/registry/option_scopes.h"
#include "connectors/sql/sql_sink.h"
#include "connectors/sql/sql_source.h"
#include "connectors/sqlite/sqlite_database.h"
#include "connectors/sqlite/sqlite_snapshot.h"
#include "connectors/tableau/tableau_sink.h"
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

  /// Throws for a scheme that is not known.
  System system() const {
    if (scheme == "postgresql" || scheme == "postgres") return System::kPostgres;
    if (scheme == "mysql" || scheme == "mariadb") return System::kMysql;
    if (scheme == "odbc") return System::kOdbc;
    if (scheme == "hive2" || scheme == "jdbc:hive2") return System::kHive;
    if (scheme == "tableau" || scheme == "tableau+http") return System::kTableau;
    if (scheme == "powerbi") return System::kPowerBi;
    if (scheme == "maprdb" || scheme == "maprdb+http") return System::kMaprDb;
    if (scheme.empty() && !text.ends_with('/') && FormatOfExtension(text) == "SQLite")
      return System::kSqlite;
    if (scheme.empty() || IsStoreScheme(scheme)) return System::kFiles;
    throw Error(Code::kUsage, "{}:// is not supported", MaskSecrets(scheme))
        .Hint(
            "a location is a file, a folder, a SQLite database, a postgresql://, mysql://, "
            "oracle://, hive2://, tableau://, powerbi://, maprdb://, "
            "s3://, gs://, abfs:// or hdfs:// URL, odbc:SETTINGS or -");
  }
};

/// Null where the source is files.
SnapshotFactory SnapshotsOf(const Address& location, const ExportRequest& request) {
  const System system = location.system();
  if (system == System::kFiles) {
    if (request.source_table.empty() && request.query.empty() && request.tables.empty())
      return nullptr;
    throw Error(Code::kUsage, "--source-table, --query and --tables need a database as the source")
        .Hint("to choose rows and columns of files, use --where and --columns");
  }
  if (!request.partition.empty())
    throw Error(Code::kUsage, "--partition does not apply to a database").Hint("use --where");
  return [system, text = location.text, &request] {
    if (system == System::kPostgres) return SnapshotPostgres(text, request);
    if (system == System::kMysql) return SnapshotMysql(text, request);
    return system == System::kOdbc ? SnapshotOdbc(request) : SnapshotSqlite(text, request);
  };
}

std::unique_ptr<Source> OpenSource(const ExportRequest& request) {
  const Address location(request.source);
  if (IsService(location.system()))
    throw Error(Code::kUsage, "{}:// can be a target, but not a source", location.scheme);
  if (location.system() == System::kHive) return OpenHiveSource(location.text, request);
  if (const SnapshotFactory connect = SnapshotsOf(location, request))
    return OpenSqlSource(connect, request);
  return OpenFileSource(Locate(location.text), request);
}

TableSet OpenTables(const ExportRequest& request) {
  if (Address(request.source).system() == System::kHive) {
    throw Error(Code::kUsage, "--tables needs one snapshot of all tables, which Hive cannot give")
        .Hint("export them one at a time, with --source-table");
  }
  const Address target(request.target);
  if (IsService(target.system()) && target.system() != System::kPowerBi)
    throw Error(Code::kUsage, "--tables needs a target with several tables");
  if (target.system() == System::kFiles &&
      (target.text == "-" ||
       (!target.text.ends_with('/') && !FormatOfExtension(target.text).empty())))
    throw Error(Code::kUsage, "--tables needs a database or a folder as the target");
  return OpenSqlTables(SnapshotsOf(Address(request.source), request), request);
}

void AimAtTable(const std::string& table, ExportRequest& request) {
  const System system = Address(request.target).system();
  if (system == System::kPowerBi) {
    request.table = ReplaceAll(request.table.empty() ? "*" : request.table, "*", table);
    return;
  }
  if (system != System::kFiles) {
    TableName name = TableName::Parse(request.table.empty() ? "*" : request.table);
    name.name = ReplaceAll(name.name, "*", table);
    request.table = (name.schema.empty() ? "" : SqlName(name.schema) + ".") + SqlName(name.name);
    return;
  }
  // The name must not lead out of the folder, hide it, or be taken for a placeholder.
  std::string folder;
  for (const char c : table) {
    const bool is_plain = static_cast<unsigned char>(c) >= 0x80 || IsLetter(c) || IsDigit(c) ||
                          (!folder.empty() && std::string_view("_-. ").contains(c));
    folder += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  const size_t query =
      SchemeOf(request.target).empty() ? request.target.size() : FindQuery(request.target);
  request.target =
      AsFolder(request.target.substr(0, query)) + folder + "/" + request.target.substr(query);
}

std::unique_ptr<Sink> MakeSink(const ExportRequest& request) {
  const Address location(request.target);
  System system = location.system();
  if (system == System::kFiles && IsExtract(Locate(location.text).path, request))
    system = System::kExtract;
  RefuseForeignOptions(system, request);
  if (system == System::kFiles) return MakeFileSink(Locate(location.text), request);
  if (system == System::kExtract) return MakeExtractSink(Locate(location.text), request);
  if (system == System::kHive) return MakeHiveSink(location.text, request);
  if (system == System::kTableau) return MakeTableauSink(location.text, request);
  if (system == System::kPowerBi) return MakePowerBiSink(location.text, request);
  if (system == System::kMaprDb) return MakeMaprDbSink(location.text, request);
  if (system == System::kMysql) return MakeSqlSink(ConnectMysql(location.text, request), request);
  if (system == System::kOdbc) return MakeSqlSink(ConnectOdbc(request), request);
  return MakeSqlSink(system == System::kPostgres ? ConnectPostgres(location.text, request)
                                                 : OpenSqlite(location.text, request),
                     request);
}

}  // namespace

std::string FileLocation(const std::string& path) {
  return "file://" + PercentEncode(path, "/-._");
}

bool IsDatabase(const std::string& location) {
  const System system = Address(location).system();
  return system != System::kFiles && !IsService(system);
}

bool KeepsOwnDoubts(const std::string& location) {
  const System system = Address(location).system();
  return system == System::kTableau || system == System::kPowerBi;
}

std::vector<std::string> TablesAt(const std::string& location) {
  const Address address(location);
  if (!IsDatabase(location) || address.system() == System::kHive)
    throw Error(Code::kUsage, "only the tables of a database can be listed");
  const ExportRequest request = {.source = location};
  std::vector<std::string> names;
  for (const ListedTable& table : SnapshotsOf(address, request)()->ListTables(""))
    names.push_back(table.name.name);
  return names;
}

void Probe(const std::string& location) {
  const Address address(location);
  const System system = address.system();
  const Connectors connectors = AllConnectors();
  ExportRequest request = {.source = location, .target = location, .dry_run = true};
  if (system == System::kFiles) {
    const Location place = Locate(address.text);
    if (place.storage->Stat(place.path).Exists()) return;
    throw Error(Code::kNotFound, "{} does not exist", place.path);
  }
  if (system != System::kHive && !IsService(system))
    return void(SnapshotsOf(address, request)()->ListTables(""));
  if (system == System::kTableau) hyper::FindEngine();
  // A service's connection may stop short of the name that a target needs.
  const size_t query = FindQuery(address.text);
  std::vector<std::string> parts = Split(address.text.substr(0, query), '/');
  std::erase(parts, "");
  if (IsService(system) && (system != System::kPowerBi || parts.size() < 3))
    request.target = std::string(address.text)
                         .insert(query, system == System::kTableau ? "/wharf/probe" : "/probe");
  if (system == System::kMaprDb) request.key = {"_id"};
  try {
    connectors.make_sink(request)->Open("wharf_probe");
  } catch (const Error& error) {
    if (system != System::kTableau || error.code() != Code::kNotFound) throw;
  }
}

Connectors AllConnectors() {
  // The AWS library would otherwise ask a host that the user did not name for credentials.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread that reads the environment has started.
  setenv("AWS_EC2_METADATA_DISABLED", "true", 0);
  return {OpenSource, MakeSink, OpenTables, AimAtTable};
}

}  // namespace wharf
