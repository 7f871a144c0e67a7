#include "jobs/stored_sheet.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "base/strings.h"
#include "connectors/files/file_table.h"
#include "connectors/storage/streams.h"
#include "engine/pipeline.h"
#include "engine/row_filter.h"
#include "engine/slice.h"
#include "engine/when.h"
#include "jobs/definition.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

std::string NameOfPart(const std::string& name, const StoredPart& part, size_t index) {
  return part.number == 0 && index == 0
             ? name
             : fmt::format("{}, increment {}", name,
                           part.number == 0 ? "to come" : std::to_string(part.number));
}

std::vector<ListedFile> FilesOf(std::span<const StoredPart> parts, const std::string& name) {
  std::vector<ListedFile> files;
  for (const StoredPart& part : parts) {
    files.push_back({{NameOfPart(name, part, files.size()),
                      [file = part.file] { return AsInput(File::Open(file, O_RDONLY)); }},
                     {.type = Entry::Type::kFile, .size = fs::file_size(part.file)}});
  }
  return files;
}

class PartsSource : public FileTable {
 public:
  PartsSource(std::span<const StoredPart> parts, const std::string& name, Provenance provenance)
      : FileTable(FilesOf(parts, name), {.format = "parquet"}, Resources::For({}).threads),
        name_(name),
        provenance_(std::move(provenance)) {}

  std::string BaseName() const override { return name_.substr(name_.rfind('/') + 1); }
  const Provenance& provenance() const override { return provenance_; }

 private:
  std::string name_;
  Provenance provenance_;
};

class NoRows : public Source {
 public:
  NoRows(const Json& columns, std::string name, Provenance provenance)
      : name_(std::move(name)), provenance_(std::move(provenance)) {
    for (const Json& column : columns)
      schema_.push_back(
          {column["name"],
           ParseFieldType(TextOf(column, "type")).value_or(FieldType::Of(Kind::kString))});
  }

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return true; }
  std::string BaseName() const override { return name_.substr(name_.rfind('/') + 1); }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override { return 0; }
  std::optional<uint64_t> RowCount() const override { return 0; }
  bool Covers(const std::string& /*path*/) const override { return false; }
  const Provenance& provenance() const override { return provenance_; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& /*options*/) const override {
    return EmptyScan();
  }

 private:
  std::string name_;
  Provenance provenance_;
  Schema schema_;
};

/// How many rows come before the first that `sql` is not true of.
uint64_t RowsAdmitted(const Source& rows, const std::string& sql, const ExportRequest& request) {
  const ExportRequest plain = {.now = request.now, .time_zone = request.time_zone};
  Progress unseen;
  const TestedColumns columns(rows, plain, unseen);
  RowFilter gate(columns, plain);
  gate.AddSql("when", sql);
  ScanOptions options = {std::vector<bool>(rows.schema().size())};
  gate.Want(options.wanted);
  uint64_t admitted = 0;
  ForEachBatch(*rows.OpenScan(options), [&](const Batch& batch) {
    for (const RowFilter::Verdict verdict : gate.Judge(batch).rows) {
      if (verdict != RowFilter::Verdict::kPasses) return false;
      ++admitted;
    }
    return true;
  });
  return admitted;
}

}  // namespace

StoredPart DescribePart(const std::string& file) {
  StoredPart part = {.file = file, .columns = Json::array()};
  const PartsSource source({&part, 1}, file, {});
  part.rows = source.RowCount().value_or(0);
  for (const Field& field : source.schema())
    part.columns.push_back({{"name", field.name}, {"type", field.type.Name()}});
  return part;
}

std::unique_ptr<Source> OpenParts(std::span<const StoredPart> parts, const Json& columns,
                                  const std::string& name, Provenance provenance) {
  if (parts.empty()) return std::make_unique<NoRows>(columns, name, std::move(provenance));
  return std::make_unique<PartsSource>(parts, name, std::move(provenance));
}

std::string KeptSheet(const Object& object, const std::string& sheet) {
  if (!object.HasResults())
    throw Error(Code::kUsage, "{} is a {}, which stores no rows", object.path,
                KindName(object.kind));
  std::vector<std::string> kept;
  for (const Json sheets = SheetsOf(object); const auto& entry : sheets.items()) {
    if (FlagOf(entry.value(), "keep")) kept.push_back(entry.key());
  }
  if (sheet.empty() && kept.size() == 1) return kept.front();
  if (std::ranges::contains(kept, sheet)) return sheet;
  throw(sheet.empty()
            ? Error(Code::kUsage, "name a kept sheet of {}", object.path)
            : Error(Code::kNotFound, "{} has no kept sheet {}", object.path, Quoted(sheet)))
      .Hint(kept.empty() ? "give a sheet keep: true" : "it keeps " + QuotedList(kept));
}

std::optional<File> LockData(const Catalog& catalog, int64_t object, int operation) {
  fs::create_directories(DataFolder(catalog, object));
  File folder = File::Open(DataFolder(catalog, object), O_RDONLY);
  while (flock(folder.fd(), operation) != 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return folder;
}

StoredSheet::StoredSheet(Catalog& catalog, Object object, std::string sheet)
    : catalog_(catalog),
      object_(std::move(object)),
      sheet_(std::move(sheet)),
      lock_(LockData(catalog, object_.id, LOCK_SH)) {
  const Catalog::Transaction of_one_moment(catalog);
  series_ =
      catalog.Row("SELECT * FROM series WHERE object = ? AND sheet = ?", {object_.id, sheet_});
  increments_ = Select("number > ? ORDER BY number", 0);
}

std::string StoredSheet::Name() const {
  return "sheet:" + object_.path + (sheet_.empty() ? "" : "/" + sheet_);
}

std::vector<StoredPart> StoredSheet::Select(const std::string& condition, int64_t value) const {
  std::vector<StoredPart> parts;
  for (const Json& row :
       catalog_.Rows("SELECT * FROM parts WHERE object = ? AND sheet = ? AND " + condition,
                     {object_.id, sheet_, value}))
    parts.push_back({DataFolder(catalog_, object_.id) / TextOf(row, "file"), row["rows"],
                     StoredJson(row["columns"]), row["run"], row["number"], row["started_at"]});
  return parts;
}

std::vector<StoredPart> StoredSheet::Whole(int64_t run) const {
  if (series_.is_null()) {
    // In an export-only workbook an earlier result can outlast a later one, and is not the latest.
    std::vector<StoredPart> parts =
        run != 0 ? Select("number = 0 AND run = ?", run)
                 : Select(
                       "number = 0 AND run >= (SELECT coalesce(max(id), 0) FROM runs WHERE object "
                       "= ? AND status = 'done') ORDER BY run DESC LIMIT 1",
                       object_.id);
    if (!parts.empty()) return parts;
    throw Error(Code::kNotFound, "{} has no {}result", Name(), run == 0 ? "" : "such ")
        .Hint(fmt::format("run {}{}", object_.path,
                          ResultsKept(object_.definition) == 0
                              ? "; it is export only, so a result goes once it is exported"
                              : ""));
  }
  if (series_["has_gaps"] != 0)
    throw Error(Code::kRefused, "{} is needed whole, but has not kept all its increments", Name())
        .Hint(fmt::format("run {} with --reset to read them again", object_.path));
  std::vector<StoredPart> parts = increments_;
  std::erase_if(parts, [&](const StoredPart& part) { return run != 0 && part.run > run; });
  return parts;
}

Provenance StoredSheet::ProvenanceOf(std::span<const StoredPart> parts) const {
  Provenance provenance = {.identity = fmt::format("sheet:{}/{}", object_.id, sheet_),
                           .opened_at = std::chrono::system_clock::now(),
                           .can_reopen = true};
  for (const StoredPart& part : parts)
    provenance.files.push_back(
        {NameOfPart(Name(), part, 0), fs::path(part.file).parent_path().filename()});
  return provenance;
}

std::unique_ptr<Source> StoredSheet::Open(std::span<const StoredPart> parts) const {
  return OpenParts(parts, StoredJson(MemberOf(series_, "columns")), Name(), ProvenanceOf(parts));
}

std::unique_ptr<Source> StoredSheet::OpenIncrements(int64_t last) const {
  Provenance provenance = ProvenanceOf(increments_);
  provenance.epoch = series_["epoch"];
  size_t admitted = 0;
  for (size_t i = 0; i < increments_.size(); ++i) {
    const bool waits = increments_[i].number > last;
    provenance.increments.push_back({static_cast<uint64_t>(increments_[i].number),
                                     provenance.files[i].version,
                                     waits ? "" : provenance.files[i].name});
    admitted += static_cast<size_t>(!waits);
  }
  // The next to come shows how far the sheet has got, even if none is left.
  provenance.increments.push_back({series_["last_number"].get<uint64_t>() + 1});
  return OpenParts(std::span(increments_).first(admitted), StoredJson(series_["columns"]), Name(),
                   std::move(provenance));
}

StoredSheet::Cursor StoredSheet::Admitted(Cursor from, const std::string& when,
                                          const ExportRequest& request) const {
  for (const StoredPart& part : increments_) {
    if (part.number <= from.number) continue;
    if (!when.empty()) {
      from.rows += RowsAdmitted(*Slice(Open({&part, 1}), from.rows, UINT64_MAX),
                                WhenAsSql(when, part.started_at / 1000), request);
      if (from.rows < part.rows) return {part.number - 1, from.rows};
    }
    from = {part.number};
  }
  return from;
}

}  // namespace wharf
