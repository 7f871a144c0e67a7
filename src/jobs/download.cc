#include "jobs/download.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/private_folder.h"
#include "base/settings.h"
#include "base/strings.h"
#include "connectors/registry/locations.h"
#include "engine/export.h"
#include "engine/slice.h"
#include "jobs/binding.h"

namespace wharf {
namespace {

constexpr auto kFormats = std::to_array<DownloadFormat>({
    {"csv", "text/csv; charset=utf-8"},
    {"zip", "application/zip"},
    {"tdsx", "application/octet-stream"},
    {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    {"parquet", "application/vnd.apache.parquet"},
    {"json", "application/json"},
});

/// How many rows to take, if not all.
std::optional<uint64_t> RowsToTake(uint64_t rows, const Json& order) {
  const uint64_t limit = FlagOf(order, "plain") ? 0 : DownloadLimit();
  if (limit == 0 || rows <= limit) return std::nullopt;
  if (FlagOf(order, "first")) return limit;
  throw Error(Code::kLimit, "it has {}, and a download can have {}", Counted(rows, "row"),
              FormatCount(limit))
      .Hint(
          "ask for the first rows only (first=true, or --first), or create an export job for all");
}

void FitForSpreadsheets(const Json& order, Binding& binding) {
  const std::string mark = TextOf(order, "decimal_mark", ".");
  if (mark != "." && mark != ",")
    throw Error(Code::kUsage, "the decimal mark is a point or a comma");
  binding.Set("to-delimiter", TextOf(order, "separator", mark == "," ? ";" : ","));
  binding.Set("date-pattern",
              TextOf(order, "date_pattern",
                     Setting("download.date-pattern").value_or("yyyy-MM-dd hh:mm:ss a")));
  binding.request.days_without_time = true;
  WriteOptions& write = binding.request.write;
  write.decimal_comma = mark == ",";
  write.byte_order_mark = write.spreadsheet_safe = true;
}

void SendToStandardOutput(const std::string& path) {
  const File file = File::Open(path, O_RDONLY);
  const File output = File::Inherited(STDOUT_FILENO, "standard output");
  std::string block(kMiB, '\0');
  while (const size_t count = file.ReadSome(block)) output.Write({block.data(), count});
}

}  // namespace

const DownloadFormat& DownloadFormatNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kFormats, name, &DownloadFormat::name);
  if (found == kFormats.end())
    throw Error(Code::kUsage, "a download is csv, zip, tdsx, xlsx, parquet or json, not {}",
                Quoted(name));
  return *found;
}

uint64_t Download(Catalog& catalog, const Caller& caller, const Json& order,
                  const std::string& file) {
  const Object object = caller.Load(catalog, CountOf(order, "object", 0), Right::kDownload);
  const StoredSheet sheet(catalog, object, KeptSheet(object, TextOf(order, "sheet")));
  const std::vector<StoredPart> parts = sheet.Whole(CountOf(order, "run", 0));
  const std::optional<uint64_t> first = RowsToTake(
      std::ranges::fold_left(parts, uint64_t{0},
                             [](uint64_t sum, const StoredPart& part) { return sum + part.rows; }),
      order);

  Binding binding(catalog);
  binding.connectors.open_source = [&](const ExportRequest& /*same*/) {
    return first ? Slice(sheet.Open(parts), 0, *first) : sheet.Open(parts);
  };
  ExportRequest& request = binding.request;
  const std::string format(DownloadFormatNamed(TextOf(order, "format", "csv")).name);
  const bool is_csv = format == "csv" || format == "zip";
  binding.Set("to-format", is_csv ? "csv" : format);
  binding.Set("time-zone", TextOf(order, "time_zone", "UTC"));
  binding.Set("mode", "overwrite");
  if (format == "zip") binding.Set("compression", "zip");
  if (is_csv && !FlagOf(order, "plain")) FitForSpreadsheets(order, binding);

  // These can refuse a late value, which must be known before any byte has gone.
  const bool is_held = file == "-" && (format == "tdsx" || format == "xlsx");
  const std::unique_ptr<PrivateFolder> folder =
      is_held ? std::make_unique<PrivateFolder>(ScratchFolder(catalog)) : nullptr;
  const std::string path =
      is_held ? (folder->path() /
                 ((sheet.sheet().empty() ? object.name() : sheet.sheet()) + "." + format))
                    .string()
              : file;
  request.target = path == "-" ? path : FileLocation(path);
  request.streams = true;
  Progress unseen;
  const Report report = RunExport(request, binding.connectors, unseen);
  if (report.error) throw Error(*report.error);
  if (is_held) SendToStandardOutput(path);
  return report.rows.written;
}

uint64_t DownloadLimit() {
  constexpr uint64_t kUsual = 100'000;
  return CountSetting("rest.download-data.records-max", kUsual, 0);
}

}  // namespace wharf
