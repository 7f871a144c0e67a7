#include "connectors/hive/table_layout.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/hive/file_format.h"
#include "connectors/hive/table_survey.h"
#include "connectors/hive/value_checks.h"
#include "types/convert.h"
#include "types/names.h"

namespace wharf::hive {
namespace {

WriteOptions OptionsFor(const Definition& table, const std::string& subject,
                        const WriteOptions& asked) {
  const auto refuse = [&](std::string_view obstacle) {
    return Error(Code::kRefused, "{} {}, so Wharf cannot write its files", subject, obstacle)
        .Hint("export to a new table, and INSERT ... SELECT from that");
  };
  std::expected<WriteOptions, std::string> options = FormatOf(table);
  if (!options) throw refuse(options.error());
  if (table.has_buckets) throw refuse("has buckets");
  for (const DeclaredColumn& column : table.AllColumns()) {
    if (!column.type.IsKnown())
      throw refuse(fmt::format("has a column of the type {}", column.type.Sql()));
  }
  options->compression = asked.compression;
  options->spreadsheet_safe = asked.spreadsheet_safe;
  const std::string codec = LowerAscii(asked.compression);
  if (options->hive_table && !codec.empty() && codec != "gzip" && codec != "bzip2" &&
      codec != "none")
    throw Error(Code::kUsage, "for a text table --compression takes gzip, bzip2 or none");
  return *options;
}

std::vector<std::string> KeysOf(const Definition& table, const ExportRequest& request) {
  std::vector<std::string> keys;
  keys.reserve(table.keys.size());
  for (const DeclaredColumn& key : table.keys) keys.push_back(LowerAscii(key.name));
  if (request.partition_by.empty()) return keys;
  if (!table.columns.empty() &&
      !std::ranges::equal(keys, request.partition_by, {}, FoldCase, FoldCase)) {
    throw Error(Code::kSchemaMismatch, "--partition-by differs from the table, which {}",
                keys.empty() ? "is not partitioned" : "is partitioned by " + QuotedList(keys));
  }
  keys = request.partition_by;
  for (std::string& key : keys) key = LowerAscii(key);
  return keys;
}

FieldType WithKind(FieldType type, Kind from, Kind to) {
  if (type.kind == from) type.kind = to;
  for (Field& child : type.children) child.type = WithKind(child.type, from, to);
  return type;
}

/// Its keys are text. And it minds the case of members, which Apache Hive does not keep.
ColumnType ForAvro(ColumnType type, bool keeps_case) {
  const auto is_lower = [](const ColumnType& child) {
    return child.member == LowerAscii(child.member);
  };
  if (!keeps_case && !std::ranges::all_of(type.children, is_lower))
    return {.name = "string", .member = type.member};
  if (type.name == "map") type.children.front() = {"string"};
  for (ColumnType& child : type.children) child = ForAvro(child, keeps_case);
  return type;
}

/// Hive wants the length of a varchar in the schema of each Avro file.
void NoteLengths(const ColumnType& declared, FieldType& type) {
  if (type.kind == Kind::kString && !declared.sizes.empty())
    type.precision = declared.sizes.front();
  for (size_t i = 0; i < type.children.size(); ++i)
    NoteLengths(declared.children[i], type.children[i].type);
}

ValueCheck Both(ValueCheck first, ValueCheck second) {
  if (!second) return first;
  return [first = std::move(first), second = std::move(second)](const Column& values,
                                                                Findings& findings) {
    first(values, findings);
    second(values, findings);
  };
}

}  // namespace

TableLayout::TableLayout(Session& session, Definition table, const std::string& subject,
                         const ExportRequest& request)
    : FileLayout({}, OptionsFor(table, subject, request.write), KeysOf(table, request)),
      session_(session),
      table_(std::move(table)) {
  format_ = ChooseTargetFormat("", write_options_, "");
}

TargetColumn TableLayout::ColumnOf(const DeclaredColumn& declared) const {
  const bool is_key = IsKey(declared.name);
  const std::string format = is_key ? "hive" : format_.name;
  constexpr int kMilliseconds = 3;
  TargetColumn column = {
      .name = declared.name,
      .type =
          declared.type.Field(format == "avro" ? kMilliseconds : Catalog(session_).SecondDigits()),
      .native_type = ReplaceAll(declared.type.Sql(), "`", ""),
      .check = [type = declared.type, format](
                   const Column& values,
                   Findings& findings) { CheckValues(values, type, format, findings); },
      .admits = std::bind_front(Admits, declared.type),
      .spells_dates_as_timestamps = !is_key};
  if (is_key) {
    column.check =
        Both(Both(column.check, CheckPartitionValues), PartitionNameCheck(declared.name));
  } else if (format == "hive") {
    column.check = Both(
        column.check, format_.format->ColumnFor({column.name, column.type}, write_options_).check);
  } else if (format != "orc" && declared.type.Holds("timestamp") && session_.IsSpark()) {
    ShiftToUtc(column);
  }
  return column;
}

void TableLayout::ShiftToUtc(TargetColumn& column) const {
  if (!time_zone_) time_zone_ = Catalog(session_).TimeZone();
  if (*time_zone_ == "UTC") return;
  const auto to_instants = [instants = WithKind(column.type, Kind::kTimestamp, Kind::kInstant),
                            options = ConvertOptions{.time_zone = TimeZone(*time_zone_)}](
                               const Column& values, Findings& findings) {
    return Convert(values, instants, options, findings);
  };
  column.check = Both(column.check, to_instants);
  column.rewrite = [to_instants](const Column& values) {
    Findings checked_before;
    return Convert(to_instants(values, checked_before), values.type, {}, checked_before);
  };
}

std::optional<ExistingTarget> TableLayout::Existing() const {
  if (table_.columns.empty()) return std::nullopt;
  ExistingTarget target;
  for (const DeclaredColumn& column : table_.AllColumns())
    target.columns.push_back(ColumnOf(column));
  return target;
}

TargetColumn TableLayout::NewColumn(const Field& field) const {
  if (IsKey(field.name) && (field.type.IsNested() || field.type.kind == Kind::kBinary)) {
    throw Error(Code::kSchemaMismatch, "its type {} cannot be a partition key", field.type.Name())
        .At({.column = field.name});
  }
  const ColumnType type = ColumnType::For(field.type);
  TargetColumn column =
      ColumnOf({field.name, format_.name == "avro" ? ForAvro(type, session_.IsSpark()) : type});
  column.admits = nullptr;
  return column;
}

void TableLayout::Declare(std::span<const TargetColumn> columns) {
  const NameIndex known(table_.AllColumns());
  std::set<std::string> taken;
  for (const std::string& name : known.names()) taken.insert(FoldCase(name));
  const auto declared = [&](const TargetColumn& column) -> DeclaredColumn {
    return {session_.IsSpark() ? column.name : LowerAscii(column.name),
            ColumnType::For(column.type)};
  };
  for (const TargetColumn& column : columns) {
    if (known.FindExactly(column.name)) continue;
    if (!taken.insert(FoldCase(column.name)).second) {
      throw Error(Code::kAmbiguous,
                  "{} differs from another column only in case, which Hive ignores",
                  Quoted(column.name))
          .Hint("pass --rename");
    }
    if (!IsKey(column.name)) table_.columns.push_back(declared(column));
  }
  const NameIndex names(columns);
  for (const std::string& key : keys_) {
    const std::optional<size_t> index = names.Find(key);
    if (!index) {
      throw Error(Code::kNotFound, "the partition key {} is not among the columns exported",
                  Quoted(key))
          .Hint("the columns are " + QuotedList(names.names()));
    }
    if (std::ranges::contains(key_sources_, *index))
      throw Error(Code::kUsage, "--partition-by names {} twice", Quoted(key));
    key_sources_.push_back(*index);
    if (table_.keys.size() < key_sources_.size()) table_.keys.push_back(declared(columns[*index]));
  }
}

void TableLayout::Bind(std::span<const TargetColumn> columns) {
  Declare(columns);
  if (table_.columns.empty())
    throw Error(Code::kUsage, "--partition-by leaves no column for the files");
  const NameIndex names(columns);
  for (const DeclaredColumn& declared : table_.columns) {
    const std::optional<size_t> source = names.Find(declared.name);
    file_sources_.push_back(source);
    TargetColumn& column =
        file_columns_.emplace_back(source ? columns[*source] : ColumnOf(declared));
    column.name = declared.name;
    column.nullable = true;
    if (format_.name == "avro") NoteLengths(declared.type, column.type);
  }
}

void TableLayout::KeepComments(std::span<const DeclaredColumn> old_columns) {
  const NameIndex names(old_columns);
  for (DeclaredColumn& column : table_.columns) {
    if (const auto old = names.Find(column.name)) column.comment = old_columns[*old].comment;
  }
}

std::string TableLayout::Canonical(std::string_view partition) const {
  Partition values = PartitionsIn(partition);
  for (size_t i = 0; i < values.size(); ++i)
    values[i].value = CanonicalValue(values[i].value, table_.keys[i].type);
  return FolderName(values);
}

std::unique_ptr<Source> TableLayout::RowsOf(const ListedFile& file) const {
  Catalog catalog(session_);
  return std::make_unique<TableFiles>(table_, write_options_, std::vector{file},
                                      RulesOf(catalog, table_), 1);
}

}  // namespace wharf::hive
