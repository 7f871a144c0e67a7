#include "connectors/hive/table_files.h"

#include <algorithm>

#include "base/strings.h"
#include "types/mapped_scan.h"

namespace wharf::hive {
namespace {

FieldType WithOpenScale(FieldType type) {
  if (type.kind == Kind::kTimestamp) type.free_scale = true;
  for (Field& child : type.children) child.type = WithOpenScale(child.type);
  return type;
}

}  // namespace

Schema SchemaOf(std::span<const DeclaredColumn> columns, int second_digits) {
  constexpr int kMicroseconds = 6;
  Schema schema;
  for (const DeclaredColumn& column : columns) {
    const FieldType type = column.type.Field(kMicroseconds);
    schema.push_back({column.name, second_digits > kMicroseconds ? WithOpenScale(type) : type});
  }
  return schema;
}

TableFiles::TableFiles(const Definition& table, const WriteOptions& format,
                       std::vector<ListedFile> files, ReadingRules rules, size_t at_once)
    : columns_(table.AllColumns()),
      schema_(SchemaOf(columns_, rules.second_digits)),
      is_text_(format.hive_table.has_value()),
      files_(std::move(files)),
      rules_(rules),
      members_(OpenMembers(files_, ChooseTargetFormat("", format, "").read_back, at_once)) {
  rules_.states_calendar = format.format == "orc";
  for (Member& member : members_) Place(member, table.columns.size());
}

/// The columns that the table lacks all go to one place past its last.
void TableFiles::Place(Member& member, size_t file_columns) const {
  const Schema& own = member.opened.reader->schema();
  // Old versions of Hive did not give ORC files the names of the columns.
  const bool by_position =
      is_text_ || (rules_.states_calendar && std::ranges::all_of(own, [](const Field& field) {
                     return field.name.starts_with("_col");
                   }));
  const auto stored = std::span(columns_).first(file_columns);
  for (const Field& field : own) {
    const size_t position = by_position
                                ? member.positions.size()
                                : std::ranges::find_if(stored, [&](const DeclaredColumn& column) {
                                    return EqualsIgnoringAsciiCase(column.name, field.name);
                                  }) - stored.begin();
    if (member.opened.format == "avro" && position < file_columns &&
        stored[position].name != field.name)
      throw Error(Code::kInvalidData, "spells a column in another case").At({member.opened.name});
    member.positions.push_back(position < file_columns ? position : columns_.size());
  }
  for (const PartitionValue& value : member.file->partitions)
    member.partitions.emplace_back(file_columns + member.partitions.size(), &value);
}

std::optional<uint64_t> TableFiles::Bytes() const {
  return std::ranges::fold_left(files_, uint64_t{0}, [](uint64_t sum, const ListedFile& file) {
    return sum + file.entry.size;
  });
}

std::unique_ptr<Scan> TableFiles::OpenScan(const ScanOptions& options) const {
  ScanOptions of_files = options;
  of_files.wanted.push_back(false);
  // A line break in any field would give the server another row.
  if (is_text_) of_files.wanted.assign(of_files.wanted.size(), true);
  of_files.bound_for.assign(of_files.wanted.size(), {});
  for (size_t i = 0; i < schema_.size(); ++i) {
    if (options.wanted[i]) of_files.bound_for[i] = schema_[i].type;
  }
  // A file may have instants for these.
  std::erase_if(of_files.bounds,
                [&](const Bound& bound) { return schema_[bound.field].type.IsClock(); });
  return MapBatches(ScanMembers(members_, of_files), [this, wanted = options.wanted](Batch& batch) {
    if (!batch.malformed.empty() || batch.blank_rows > 0) throw SchemaOutgrown(batch.source);
    batch.columns.pop_back();
    for (size_t i = 0; i < wanted.size(); ++i) {
      std::optional<Column> values = wanted[i]
                                         ? AsDeclared(batch.columns[i], columns_[i].type, rules_)
                                         : Column({}, batch.rows);
      if (!values) throw SchemaOutgrown(batch.source);
      batch.columns[i] = std::move(*values);
    }
  });
}

}  // namespace wharf::hive
