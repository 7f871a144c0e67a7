#include "jobs/sheet_maker.h"

#include <algorithm>
#include <ranges>

#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/registry/locations.h"
#include "engine/export.h"
#include "engine/slice.h"
#include "engine/sql_query.h"
#include "engine/summary.h"
#include "jobs/open_decimals.h"
#include "jobs/places.h"
#include "jobs/tracked_file.h"

namespace wharf {
namespace {

FieldType TypeOf(const Json& column) {
  return ParseFieldType(TextOf(column, "type")).value_or(FieldType());
}

bool IsBeyondSql(const FieldType& type) {
  return type.kind == Kind::kBigDecimal || (type.kind == Kind::kInstant && type.scale > 6) ||
         std::ranges::any_of(type.children, IsBeyondSql, &Field::type);
}

/// DuckDB would round these, or compare them as text, and say nothing.
void RequireFitForSql(const std::string& name, std::span<const StoredPart> parts) {
  const auto refusal = [&](const std::string& type, const std::string& column) {
    return Error(Code::kSchemaMismatch, "SQL cannot hold the {} of {} in {}", type, Quoted(column),
                 Quoted(name))
        .Hint(
            "give that sheet a type for it, such as float, string or timestamptz, or leave it out "
            "with columns");
  };
  for (const StoredPart& part : parts) {
    for (const Json& column : part.columns) {
      if (column.contains("exact_type")) throw refusal(column["exact_type"], column["name"]);
    }
  }
  for (const auto together = OpenParts(parts, {}, name); const Field& field : together->schema()) {
    if (IsBeyondSql(field.type)) throw refusal(field.type.Name(), field.name);
  }
}

void RequireSameShape(const Json& earlier, const Json& columns) {
  for (const Json& column : columns) {
    const auto same =
        std::ranges::find(earlier, column["name"], [](const Json& other) { return other["name"]; });
    if (same == earlier.end() || CommonType(TypeOf(*same), TypeOf(column))) continue;
    throw Error(Code::kSchemaMismatch, "{} is {} in the new rows, but {} in earlier increments",
                Quoted(TextOf(column, "name")), TextOf(column, "type"), TextOf(*same, "type"))
        .Hint("set its type, and if that is not the earlier one, run with --reset");
  }
}

/// Types that are inferred from no rows say nothing.
bool HasHadRows(const SheetMaker::Sheet& sheet) {
  return CountOf(sheet.series, "last_number", 0) > 0;
}

/// The increments of an input that were made in runs which `sheet` had no part in.
std::vector<StoredPart> MissedBy(const SheetMaker::Sheet& sheet, const SheetMaker::Sheet& input) {
  std::vector<StoredPart> parts = input.stored;
  std::erase_if(parts, [&](const StoredPart& part) {
    return part.run <= CountOf(sheet.series, "last_run", 0);
  });
  return parts;
}

/// Text that is read anew could be taken for numbers this time.
void KeepTextAsText(const Json& earlier, const Connectors& connectors, ExportRequest& request) {
  if (IsDatabase(request.source)) return;
  Schema schema;
  try {
    schema = connectors.open_source(request)->schema();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the export retries or reports it.
  }
  for (const Field& field : schema) {
    const bool was_text =
        std::ranges::contains(earlier, Json{{"name", field.name}, {"type", "string"}});
    const bool is_exported =
        request.columns.empty() || std::ranges::contains(request.columns, field.name);
    if (was_text && is_exported && field.type.kind == Kind::kUntyped)
      request.types.insert(request.types.begin(), {field.name, "string"});
  }
}

}  // namespace

SheetMaker::SheetMaker(RunContext& context, std::filesystem::path folder, uint64_t sample_rows)
    : context_(context),
      catalog_(context.catalog),
      folder_(std::move(folder)),
      sample_rows_(sample_rows),
      sheets_(SheetsOf(context.object)) {
  ActAsOwnerOf(catalog_, context.object);
  if (context.object.kind == ObjectKind::kWorkbook)
    ApplyOptions(context.object.definition, request_);
  request_.given.clear();
  request_.now = std::chrono::system_clock::to_time_t(CurrentTime());
}

Json SheetMaker::IdentityOf(Catalog& catalog, const Json& definition) {
  Json identity = Json::object();
  for (const char* field : {"source", "link", "connection", "import", "sheet", "schema", "table",
                            "source-table", "query", "track"}) {
    if (definition.contains(field)) identity[field] = definition[field];
  }
  for (const char* field : {"source", "link"}) {
    const std::optional<Referent> to = ReferenceIn(catalog, MemberOf(definition, field));
    if (to && to->object.kind == ObjectKind::kLink)
      identity["linked"] = IdentityOf(catalog, to->object.definition);
  }
  return identity;
}

SheetMaker::Sheet& SheetMaker::Make(const std::string& name) {
  if (const auto found = made_.find(name); found != made_.end()) return found->second;
  if (std::ranges::contains(in_progress_, name))
    throw Error(Code::kUsage, "it reads {} in turn, which makes a cycle", Quoted(name));
  in_progress_.push_back(name);
  const Json& definition = sheets_.at(name);
  Sheet sheet;
  sheet.is_incremental = IsIncremental(definition);
  const auto make = [&] {
    ThrowIfStopRequested();
    if (sheet.is_incremental) Resume(name, definition, sheet);
    definition.contains("sql") ? Query(name, definition, sheet) : Load(name, definition, sheet);
    if (HasHadRows(sheet) && sheet.made.rows > 0)
      RequireSameShape(StoredJson(sheet.series["columns"]), sheet.made.columns);
  };
  name.empty() ? make() : Within("sheet " + name, make);
  in_progress_.pop_back();
  return made_[name] = std::move(sheet);
}

void SheetMaker::Resume(const std::string& name, const Json& definition, Sheet& sheet) {
  if (sample_rows_ > 0 || FlagOf(context_.arguments(), "reset")) return;
  const StoredSheet& own =
      *inputs_.emplace_back(std::make_unique<StoredSheet>(catalog_, context_.object, name));
  sheet.series = own.series();
  sheet.stored = own.increments();
  if (sheet.series.is_null()) return;
  sheet.position = sheet.series["position"];
  const Json earlier = StoredJson(sheet.series["identity"]);
  Json identity = IdentityOf(catalog_, definition);
  // A stored one need not say where its link led.
  if (!earlier.contains("linked")) identity.erase("linked");
  if (earlier != identity)
    throw Error(Code::kRefused, "its increments came from another source or tracking column")
        .Hint("run with --reset, which drops them and reads everything anew");
}

std::vector<std::string> SheetMaker::FilesFor(const std::string& name, const std::string& input,
                                              bool takes_only_new, Sheet& sheet) {
  Sheet& read = Make(input);
  const bool is_cut = read.is_incremental && takes_only_new;
  std::vector<StoredPart> parts = is_cut ? MissedBy(sheet, read) : read.stored;
  if (parts.empty() || read.made.rows > 0) parts.push_back(read.made);
  if (read.is_incremental) {
    sheet.notes.push_back(
        is_cut
            ? fmt::format("{} sees only the new rows of {}, so a total in it covers one run, and "
                          "each run adds its own",
                          name, input)
            : fmt::format("{} sees all increments of {} so far, so a total in it covers them all",
                          name, input));
  }
  if (read.is_incremental && !is_cut) {
    if (CountOf(read.series, "has_gaps", 0) != 0)
      throw Error(Code::kRefused, "it needs all of {}, which has not kept all its increments",
                  Quoted(input))
          .Hint("run with --reset to read them again");
    read.is_read_whole = true;
  }
  RequireFitForSql(input, parts);
  return std::ranges::to<std::vector>(parts | std::views::transform(&StoredPart::file));
}

void SheetMaker::Query(const std::string& name, const Json& definition, Sheet& sheet) {
  SqlQuery query = {.sql = TextOf(definition, "sql"),
                    .spill = folder_ / "spill",
                    .memory = request_.memory,
                    .time_zone = request_.time_zone,
                    .now = request_.now};
  bool has_incremental_input = false;
  bool has_news = false;
  for (const std::string& table : TablesIn(query.sql)) {
    for (const auto& other : sheets_.items()) {
      if (!EqualsIgnoringAsciiCase(other.key(), table) || query.tables.contains(other.key()))
        continue;
      query.tables[other.key()] = FilesFor(name, other.key(), sheet.is_incremental, sheet);
      const Sheet& input = made_.at(other.key());
      has_incremental_input |= input.is_incremental;
      has_news |= input.is_incremental && (input.made.rows > 0 || !MissedBy(sheet, input).empty());
    }
  }
  if (sheet.is_incremental && !has_incremental_input)
    throw Error(Code::kUsage, "it is incremental, but reads no sheet that is");
  query.has_no_rows = sheet.is_incremental && !has_news;
  query.output = NewFile();
  query.Run();
  sheet.made = DescribePart(query.output);
  sheet.counts = {.read = sheet.made.rows, .written = sheet.made.rows};
}

void SheetMaker::Bind(const Json& definition, Binding& binding) {
  ExportRequest& request = binding.request;
  request = request_;
  ApplyOptions(definition, request);
  // The worker keeps the time of the whole run.
  request.timeout = {};
  if (definition.contains("table")) {
    const std::string schema = TextOf(definition, "schema");
    request.source_table =
        schema.empty() ? TextOf(definition, "table")
                       : Enclose(schema, '"') + "." + Enclose(TextOf(definition, "table"), '"');
  }
  const std::string origin = OriginField(definition);
  if (origin == "file") {
    request.source =
        FileLocation(DataFolder(catalog_, context_.object.id) / TextOf(definition, "file"));
  } else {
    binding.SetSource(context_.object, origin, definition[origin]);
  }
}

void SheetMaker::Load(const std::string& name, const Json& definition, Sheet& sheet) {
  Binding binding(catalog_);
  Bind(definition, binding);
  ExportRequest& request = binding.request;
  Connectors& connectors = binding.connectors;
  if (sample_rows_ > 0) {
    request.track = request.start_at = request.when = "";
    connectors.open_source = [open = connectors.open_source, this](const ExportRequest& same) {
      return Slice(open(same), 0, sample_rows_);
    };
  } else if (IntakeOf(definition) != Intake::kInactive) {
    TakeNew(name, definition, binding, sheet);
  } else if (!request.track.empty()) {
    connectors.make_sink = [make = connectors.make_sink, &sheet,
                            from = sheet.position](const ExportRequest& same) {
      return WithPosition(make(same), from, sheet.position);
    };
    if (HasHadRows(sheet)) KeepTextAsText(StoredJson(sheet.series["columns"]), connectors, request);
  } else if (binding.stored != nullptr && request.given.empty() && !FlagOf(definition, "keep")) {
    sheet.stored = binding.stored->Whole();
    if (!sheet.stored.empty()) return inputs_.push_back(std::move(binding.stored));
  }
  Export(binding, sheet);
}

void SheetMaker::TakeNew(const std::string& name, const Json& definition, Binding& binding,
                         Sheet& sheet) {
  const StoredSheet* const input = binding.stored.get();
  if (input == nullptr || input->series().is_null())
    throw Error(Code::kNotFound, "its input has no increments yet").Hint("run that first");
  const Json& epoch = input->series()["epoch"];
  const Json mark = sheet.series.is_null()
                        ? Json()
                        : catalog_.Row("SELECT * FROM marks WHERE object = ? AND sheet = ?",
                                       {context_.object.id, name});
  if (!mark.is_null() && mark["epoch"] != epoch)
    throw Error(Code::kRefused, "{} has been reset, so taking its increments would double rows",
                input->Name())
        .Hint("run this with --reset too");
  if (mark.is_null() && input->series()["has_gaps"] != 0)
    sheet.notes.push_back(fmt::format(
        "the earliest increments of {} were deleted before this sheet began", input->Name()));
  const StoredSheet::Cursor from = {CountOf(mark, "number", 0),
                                    static_cast<uint64_t>(CountOf(mark, "rows", 0))};
  const StoredSheet::Cursor to = input->Admitted(from, TextOf(definition, "when"), binding.request);
  sheet.mark = {context_.object.id, name, epoch, to.number, to.rows};

  std::vector<StoredPart> parts;
  uint64_t rows = to.rows;
  uint64_t waiting = 0;
  for (const StoredPart& part : input->increments()) {
    if (part.number <= from.number) continue;
    (part.number <= to.number ? rows : waiting) += part.rows;
    if (part.number <= to.number + static_cast<int64_t>(to.rows > 0)) parts.push_back(part);
  }
  if (waiting > to.rows)
    sheet.notes.push_back(fmt::format("when holds back {}", Counted(waiting - to.rows, "row")));
  binding.connectors.open_source = [input, parts, from, to, rows](const ExportRequest& /*same*/) {
    return from.rows + to.rows == 0 ? input->Open(parts)
                                    : Slice(input->Open(parts), from.rows, rows - from.rows);
  };
}

void SheetMaker::Export(Binding& binding, Sheet& sheet) {
  const std::string file = NewFile();
  binding.request.target = FileLocation(file);
  binding.request.rejects = folder_ / "rejects";
  const Report report = RunExport(binding.request, binding.connectors, context_.progress);
  if (!context_.run.is_null())
    AppendAndRemove(binding.request.rejects,
                    PathOf(catalog_, context_.object.id, context_.id(), RunFile::kRejects));
  context_.Log(LogLevel::kDebug, DescribePlans(report));
  if (report.error) throw Error(*report.error);
  sheet.made = WithTypedDecimals(DescribePart(file), report.plan.value_or(Plan()), NewFile());
  sheet.counts = report.rows;
  sheet.notes.append_range(report.notes);
}

}  // namespace wharf
