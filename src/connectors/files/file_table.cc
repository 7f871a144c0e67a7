#include "connectors/files/file_table.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/strings.h"
#include "base/units.h"
#include "formats/text/text_stream.h"

namespace wharf {

FileTable::FileTable(std::vector<ListedFile> files, ReadOptions options, size_t at_once,
                     std::set<std::string> text_keys)
    : files_(std::move(files)),
      options_(std::move(options)),
      at_once_(at_once),
      text_keys_(std::move(text_keys)) {
  options_.threads = std::max<size_t>(1, options_.threads / files_.size());
  Describe();
}

std::vector<std::string> FileTable::Notes() const {
  constexpr size_t kMost = 5;
  std::vector<std::string> notes;
  for (const Member& member : members_) {
    for (const std::string& note : member.opened.reader->Notes())
      notes.push_back(member.opened.name + ": " + note);
  }
  if (const size_t count = notes.size(); count > kMost + 1) {
    notes.resize(kMost);
    notes.push_back(fmt::format("and {} about other files", Counted(count - kMost, "more note")));
  }
  return notes;
}

std::optional<uint64_t> FileTable::Bytes() const {
  uint64_t total = 0;
  for (const ListedFile& file : files_) {
    if (!file.entry.IsFile()) return std::nullopt;
    total += file.entry.size;
  }
  return total;
}

std::vector<std::string> FileTable::PartitionKeys() const {
  std::set<size_t> seen;
  std::vector<std::string> keys;
  for (const Member& member : members_) {
    for (const auto& [position, partition] : member.partitions) {
      if (seen.insert(position).second) keys.push_back(schema_[position].name);
    }
  }
  return keys;
}

bool FileTable::OverridesFolders() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return std::ranges::any_of(std::views::keys(member.partitions), [&](size_t position) {
      return std::ranges::contains(member.positions, position);
    });
  });
}

bool FileTable::SurveyStructure() {
  if (std::exchange(options_.surveys_structure, true)) return false;
  members_.clear();
  schema_.clear();
  names_ = {};
  Describe();
  return true;
}

void FileTable::Describe() {
  members_ = OpenMembers(files_, options_, at_once_);
  RequireOneFormat();
  const Member* previous = nullptr;
  for (Member& member : members_) {
    if (previous != nullptr &&
        previous->opened.reader->schema() == member.opened.reader->schema()) {
      member.positions = previous->positions;
    } else {
      AddColumns(member);
    }
    previous = &member;
  }
  std::vector<size_t> holders(schema_.size());
  for (Member& member : members_) {
    for (const size_t position : member.positions) ++holders[position];
    AddPartitions(member);
  }
  for (size_t i = 0; i < holders.size(); ++i) schema_[i].nullable |= holders[i] < members_.size();
  MakeNamesUnique(schema_, files_.front().input.name);
}

void FileTable::RequireOneFormat() const {
  for (const Member& member : members_) {
    const OpenedFile& first = members_.front().opened;
    if (member.opened.format == first.format) continue;
    throw Error(Code::kSchemaMismatch, "is {}, but {} is {}", member.opened.format, first.name,
                first.format)
        .At({member.opened.name})
        .Hint("choose the files with a glob, as in 'folder/*.parquet'");
  }
}

size_t FileTable::Append(const Field& field) {
  names_.Add(field.name);
  schema_.push_back(field);
  return schema_.size() - 1;
}

void FileTable::Widen(size_t position, const Field& field, const std::string& file) {
  Field& known = schema_[position];
  const std::optional<FieldType> common = CommonType(known.type, field.type);
  if (!common) {
    throw Error(Code::kSchemaMismatch, "is {} here, but {} in an earlier file", field.type.Name(),
                known.type.Name())
        .At({.source = file, .column = field.name})
        .Hint("export the files separately");
  }
  known.type = *common;
  known.nullable |= field.nullable;
}

void FileTable::AddColumns(Member& member) {
  const Schema& own = member.opened.reader->schema();
  const std::string& file = member.opened.name;
  const NameIndex own_names(own);
  const size_t known = schema_.size();
  if (own.empty()) throw Error(Code::kInvalidData, "has no columns").At({file});
  std::vector<bool> taken(known);
  for (const Field& field : own) {
    size_t position = known == 0 ? known : names_.Find(field.name).value_or(known);
    const bool matches =
        position < known && !taken[position] &&
        (schema_[position].name == field.name || !own_names.FindExactly(schema_[position].name));
    if (matches) {
      taken[position] = true;
      Widen(position, field, file);
    } else {
      position = Append(field);
    }
    member.positions.push_back(position);
  }
  const bool fits =
      member.opened.reader->HasNames() ? std::ranges::contains(taken, true) : own.size() == known;
  if (known > 0 && !fits) {
    throw Error(Code::kSchemaMismatch, "its columns are {}, which do not go with those of {}",
                QuotedList(own_names.names()), members_.front().opened.name)
        .At({file})
        .Hint("choose the files with a glob; if they have no header, pass --no-header");
  }
}

/// A file's own column goes before a folder of the same name.
void FileTable::AddPartitions(Member& member) {
  for (const PartitionValue& partition : member.file->partitions) {
    RequireUtf8(partition.key + partition.value.value_or(""), '\0', {member.file->input.name});
    const std::optional<size_t> known = names_.Find(partition.key);
    const Kind kind = text_keys_.contains(partition.key) ? Kind::kString : Kind::kUntyped;
    member.partitions.emplace_back(known ? *known : Append({partition.key, FieldType::Of(kind)}),
                                   &partition);
  }
}

}  // namespace wharf
