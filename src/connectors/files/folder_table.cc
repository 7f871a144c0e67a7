#include "connectors/files/folder_table.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/files/file_table.h"
#include "engine/digest.h"
#include "types/names.h"

namespace wharf {
namespace {

TargetFormat ChooseFormat(const std::string& path, std::span<const OldFile> files,
                          const WriteOptions& options) {
  if (files.empty() || !options.format.empty())
    return ChooseTargetFormat(NameOf(path), options, "parquet");
  for (const OldFile& file : files) {
    if (!file.format.empty() && file.format == files.front().format) continue;
    throw Error(Code::kAmbiguous, "{} does not show which format to write: it holds {}", path,
                &file == files.data() ? Quoted(file.path)
                                      : QuotedList(std::vector{files.front().path, file.path}))
        .Hint("pass --to-format");
  }
  // The name shows the compression too.
  return ChooseTargetFormat(options.compression.empty() ? files.back().path : "", options,
                            files.back().format);
}

std::vector<std::string> KeysOf(const OldFile& file) {
  std::vector<std::string> keys;
  keys.reserve(file.listed.partitions.size());
  for (const PartitionValue& partition : file.listed.partitions) keys.push_back(partition.key);
  return keys;
}

std::string Partitioned(std::span<const std::string> keys) {
  return keys.empty() ? "not partitioned" : "partitioned by " + QuotedList(keys);
}

/// What a reader says of the types in other formats is only a guess from their text.
bool StatesTypes(std::string_view format) {
  return format == "parquet" || format == "orc" || format == "avro" || format.starts_with("arrow");
}

}  // namespace

FolderTable::FolderTable(std::string path, std::span<const OldFile> files,
                         const ExportRequest& request)
    : FileLayout(ChooseFormat(path, files, request.write), request.write, request.partition_by),
      path_(std::move(path)),
      request_(request) {
  const auto own =
      std::ranges::find_if(files, [&](const OldFile& file) { return file.IsOf(format_.name); });
  if (own != files.end() && request.mode != Mode::kRecreate &&
      (keys_.empty() || HasKeys(own->listed.partitions)))
    keys_ = KeysOf(*own);
  RequireLayout(files);
  old_ = ColumnsOf(files);
  for (size_t i = 0; i < keys_.size(); ++i) {
    std::set<std::string> values;
    for (const OldFile& file : files) {
      if (!HasKeys(file.listed.partitions)) continue;
      if (const auto& value = file.listed.partitions[i].value) values.insert(*value);
    }
    has_only_text_.push_back(!values.empty() && AreOnlyText(values));
    is_text_key_.push_back(has_only_text_.back() ||
                           std::ranges::any_of(values, [](const std::string& value) {
                             return value.find_first_not_of("0123456789-.: ") != std::string::npos;
                           }));
  }
}

void FolderTable::RequireLayout(std::span<const OldFile> files) const {
  bool has_own = false;
  for (const OldFile& file : files) {
    if (!file.IsOf(format_.name)) continue;
    has_own = true;
    if (!file.IsInPartitionsOnly()) {
      throw Error(Code::kRefused,
                  "{}{} is in a folder that is not a partition, so {} is not one table", path_,
                  file.path, path_)
          .Hint("write to a folder of its own");
    }
    if (request_.mode != Mode::kRecreate && !HasKeys(file.listed.partitions)) {
      throw Error(Code::kSchemaMismatch, "{}{} is {}, but the new files would be {}", path_,
                  file.path, Partitioned(KeysOf(file)), Partitioned(keys_))
          .Hint("pass the same --partition-by, or --mode recreate to replace all of the folder");
    }
  }
  if (has_own || files.empty() || request_.mode != Mode::kAppend) return;
  throw Error(Code::kSchemaMismatch, "{} holds files such as {}, so {} files cannot be added",
              path_, Quoted(files.front().path), format_.name)
      .Hint("leave out --to-format, or write to another folder");
}

/// Each run writes all columns that it finds, so the newest file has them all.
FolderTable::Columns FolderTable::ColumnsOf(std::span<const OldFile> files) const {
  const OldFile* newest = nullptr;
  for (const OldFile& file : files) {
    const Entry& entry = file.listed.entry;
    if (!file.IsOf(format_.name) || entry.size == 0) continue;
    if (newest == nullptr || entry.modified >= newest->listed.entry.modified) newest = &file;
  }
  if (newest == nullptr || request_.mode == Mode::kRecreate) return {};
  const FileTable table({{newest->listed.input, newest->listed.entry}}, format_.read_back, 1);
  return {table.schema(), table.schema().empty() || table.HasNames()};
}

TargetColumn FolderTable::OldColumn(Field field) const {
  if (!StatesTypes(format_.name) || field.type.kind == Kind::kNull)
    return {.name = field.name, .native_type = "any"};
  field.is_declared = true;
  TargetColumn column = format_.format->ColumnFor(field, request_.write);
  if (!IsKey(field.name)) return column;
  column.check = [of_file = column.check, of_folder = PartitionNameCheck(field.name)](
                     const Column& values, Findings& findings) {
    if (of_file) of_file(values, findings);
    of_folder(values, findings);
  };
  return column;
}

std::optional<ExistingTarget> FolderTable::Existing() const {
  if (old_.schema.empty() || !old_.has_names) return std::nullopt;
  ExistingTarget target;
  for (const Field& field : old_.schema) target.columns.push_back(OldColumn(field));
  const NameIndex in_files(old_.schema);
  for (size_t i = 0; i < keys_.size(); ++i) {
    if (in_files.Find(keys_[i])) continue;
    target.columns.push_back(has_only_text_[i]
                                 ? NewColumn({keys_[i], FieldType::Of(Kind::kString)})
                                 : TargetColumn{.name = keys_[i], .native_type = "partition key"});
  }
  return target;
}

TargetColumn FolderTable::NewColumn(const Field& field) const {
  if (!IsKey(field.name)) return format_.format->ColumnFor(field, request_.write);
  if (field.type.IsNested()) {
    throw Error(Code::kSchemaMismatch, "its type {} cannot be a partition key", field.type.Name())
        .At({.column = field.name});
  }
  return {.name = field.name,
          .type = field.type.IsClock() ? FieldType::Clock(field.type.kind, 9) : field.type,
          .native_type = "partition key",
          .check = PartitionNameCheck(field.name)};
}

void FolderTable::Bind(std::span<const TargetColumn> columns) {
  const NameIndex names(columns);
  std::vector<bool> placed(columns.size());
  for (std::string& key : keys_) {
    const std::optional<size_t> index = names.Find(key);
    if (!index) {
      throw Error(Code::kNotFound, "the partition key {} is not among the columns exported",
                  Quoted(key))
          .Hint("the columns are " + QuotedList(names.names()));
    }
    if (placed[*index]) throw Error(Code::kUsage, "--partition-by names {} twice", Quoted(key));
    if (old_.schema.empty()) key = columns[*index].name;
    if (const FieldType& type = columns[*index].type; !type.IsNumber() && !type.IsDate())
      is_text_key_[key_sources_.size()] = true;
    key_sources_.push_back(*index);
    placed[*index] = true;
  }
  // Many readers go by position, so old columns keep their places, with NULL if need be.
  for (const Field& field : old_.has_names ? old_.schema : Schema()) {
    const std::optional<size_t> index = names.FindExactly(field.name);
    file_sources_.push_back(index);
    file_columns_.push_back(index ? columns[*index] : OldColumn(field));
    if (index) placed[*index] = true;
    if (!index && file_columns_.back().type.kind == Kind::kNull) {
      file_columns_.back() = format_.format->ColumnFor(
          {field.name, FieldType::Of(StatesTypes(format_.name) ? Kind::kNull : Kind::kString)},
          request_.write);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (placed[i]) continue;
    if (IsKey(columns[i].name)) {
      throw Error(Code::kAmbiguous, "{} differs from a partition key only in case",
                  Quoted(columns[i].name))
          .Hint("pass --rename");
    }
    file_sources_.emplace_back(i);
    file_columns_.push_back(columns[i]);
  }
  if (file_columns_.empty())
    throw Error(Code::kUsage, "--partition-by leaves no column for the files");
  if (!old_.has_names && old_.schema.size() != file_columns_.size()) {
    throw Error(Code::kSchemaMismatch,
                "the files in {} have {} columns, and the new ones would have {}", path_,
                old_.schema.size(), file_columns_.size());
  }
}

void FolderTable::RequireFit(std::span<const OldFile> files) const {
  RequireLayout(files);
  const Columns now = ColumnsOf(files);
  if (now.schema == old_.schema) return;
  const auto goes_with = [&](const Field& field, const TargetColumn& column) {
    const Kind kind = OldColumn(field).type.kind;
    return (!now.has_names || field.name == column.name) &&
           (kind == Kind::kNull || kind == column.type.kind);
  };
  if (now.schema.empty() || std::ranges::equal(now.schema, file_columns_, goes_with)) return;
  throw Error(Code::kUnavailable, "another run has given {} other columns meanwhile", path_)
      .Hint("run again");
}

std::unique_ptr<Source> FolderTable::RowsOf(const ListedFile& file) const {
  // The engine would take a schema that is outgrown for its own source's.
  ReadOptions options = format_.read_back;
  options.surveys_structure = true;
  return std::make_unique<FileTable>(std::vector{file}, options, 1);
}

std::string FolderTable::Canonical(std::string_view partition) const {
  constexpr std::string_view kMidnight = " 00%3A00%3A00";
  std::string canonical;
  for (size_t i = 0; !partition.empty(); ++i) {
    const size_t equals = partition.find('=');
    const size_t slash = partition.find('/');
    std::string_view value = partition.substr(equals + 1, slash - equals - 1);
    if (!is_text_key_[i]) value = WithoutTrailingZeros(value);
    if (!is_text_key_[i] && value.ends_with(kMidnight)) value.remove_suffix(kMidnight.size());
    canonical += fmt::format("{}={}/", partition.substr(0, equals), value);
    partition.remove_prefix(slash + 1);
  }
  return canonical;
}

}  // namespace wharf
