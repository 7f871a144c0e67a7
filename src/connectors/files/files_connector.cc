#include "connectors/files/files_connector.h"

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/file_sink.h"
#include "connectors/files/file_source.h"
#include "connectors/files/location.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

bool IsPathOrStore(std::string_view scheme, const std::string& /*location*/) {
  return scheme.empty() || IsStoreScheme(scheme);
}

Error NoDatabase() {
  return Error(Code::kUsage, "--source-table, --query and --tables need a database as the source")
      .Hint("to choose rows and columns of files, use --where and --columns");
}

std::unique_ptr<Source> OpenSource(const std::string& location, const ExportRequest& request) {
  if (!request.source_table.empty() || !request.query.empty() || !request.tables.empty())
    throw NoDatabase();
  return OpenFileSource(Locate(location), request);
}

std::unique_ptr<Sink> MakeSink(const std::string& location, const ExportRequest& request) {
  return MakeFileSink(Locate(location), request);
}

void AimAtFolder(const std::string& table, ExportRequest& request) {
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

bool IsOneFile(const std::string& location) {
  return location == "-" || (!location.ends_with('/') && !FormatOfExtension(location).empty());
}

void RequireExists(const std::string& location, const ExportRequest& /*request*/) {
  const Location place = Locate(location);
  if (!place.storage->Stat(place.path).Exists())
    throw Error(Code::kNotFound, "{} does not exist", place.path);
}

}  // namespace

ConnectorSpec FilesConnector() {
  return {.name = "files",
          .schemes = {"s3", "gs", "abfs", "hdfs"},
          .claims = IsPathOrStore,
          .open_source = OpenSource,
          .open_tables = [](const std::string&, const ExportRequest&) -> TableSet {
            throw NoDatabase();
          },
          .target_options = {"partition-by", "all-partitions", "to-delimiter", "compression",
                             "to-format", "replace-where", "changes"},
          .make_sink = MakeSink,
          .aim_at_table = AimAtFolder,
          .is_one_table = IsOneFile,
          .probe = RequireExists};
}

}  // namespace wharf
