#include "connectors/files/file_source.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/files/listing.h"
#include "engine/pipeline.h"
#include "formats/registry/formats.h"
#include "formats/text/text_stream.h"
#include "types/names.h"

namespace wharf {
namespace {

/// One file, and where its columns go in the table.
struct Member {
  const ListedFile* file;
  std::unique_ptr<FileReader> reader;
  std::vector<size_t> positions;
  std::vector<std::pair<size_t, const PartitionValue*>> partitions;
};

/// Gives the batches of one file the table's columns.
class MemberSplit : public SourceSplit {
 public:
  MemberSplit(std::unique_ptr<SourceSplit> split, const Member& member, size_t width)
      : split_(std::move(split)), member_(member), width_(width) {}

  std::optional<Batch> NextBatch() override {
    std::optional<Batch> batch = split_->NextBatch();
    if (!batch) return batch;
    std::vector<Column> columns(width_, Column({}, batch->rows));
    for (const auto& [position, partition] : member_.partitions) {
      if (partition->value)
        columns[position] =
            Column::Repeated(FieldType::Of(Kind::kUntyped), *partition->value, batch->rows);
    }
    for (size_t i = 0; i < batch->columns.size(); ++i)
      columns[member_.positions[i]] = std::move(batch->columns[i]);
    batch->columns = std::move(columns);
    return batch;
  }

 private:
  std::unique_ptr<SourceSplit> split_;
  const Member& member_;
  size_t width_;
};

class MembersScan : public Scan {
 public:
  MembersScan(std::span<const Member> members, ScanOptions options)
      : left_(members), options_(std::move(options)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    for (; !left_.empty(); left_ = left_.subspan(1), scan_.reset()) {
      const Member& member = left_.front();
      if (scan_ == nullptr) {
        ScanOptions options = {.batch_bytes = options_.batch_bytes};
        for (const size_t position : member.positions) {
          options.wanted.push_back(options_.wanted[position]);
          if (!options_.bound_for.empty())
            options.bound_for.push_back(options_.bound_for[position]);
        }
        scan_ = member.reader->OpenScan(options);
      }
      if (auto split = scan_->NextSplit())
        return std::make_unique<MemberSplit>(std::move(split), member, options_.wanted.size());
    }
    return nullptr;
  }

 private:
  std::span<const Member> left_;
  ScanOptions options_;
  std::unique_ptr<Scan> scan_;
};

class FileSource : public Source {
 public:
  FileSource(const std::string& location, ReadOptions options)
      : location_(location), options_(std::move(options)), listing_(location) {
    Describe();
  }

  bool SurveyStructure() override {
    if (std::exchange(options_.surveys_structure, true)) return false;
    members_.clear();
    schema_.clear();
    names_ = {};
    Describe();
    return true;
  }

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return members_.front().reader->HasNames(); }
  std::string BaseName() const override { return listing_.base_name(); }
  bool Covers(const std::string& path) const override { return listing_.Covers(path); }

  std::vector<std::string> Notes() const override {
    constexpr size_t kMost = 5;
    std::vector<std::string> notes;
    for (const Member& member : members_) {
      for (const std::string& note : member.reader->Notes())
        notes.push_back(member.file->input.name + ": " + note);
    }
    if (const size_t count = notes.size(); count > kMost + 1) {
      notes.resize(kMost);
      notes.push_back(fmt::format("and {} about other files", Counted(count - kMost, "more note")));
    }
    return notes;
  }

  std::optional<uint64_t> Bytes() const override {
    return Total([](const Member& member) { return member.file->bytes; });
  }

  std::optional<uint64_t> RowCount() const override {
    return Total([](const Member& member) { return member.reader->RowCount(); });
  }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return std::make_unique<MembersScan>(members_, options);
  }

 private:
  template <typename Measure>
  std::optional<uint64_t> Total(Measure measure) const {
    uint64_t total = 0;
    for (const Member& member : members_) {
      const std::optional<uint64_t> amount = measure(member);
      if (!amount) return std::nullopt;
      total += *amount;
    }
    return total;
  }

  void Describe() {
    OpenMembers();
    if (members_.empty()) {
      throw Error(Code::kInvalidData, "is empty: it has not even a header")
          .At({listing_.files().front().input.name});
    }
    for (Member& member : members_) AddColumns(member);
    std::vector<size_t> holders(schema_.size());
    for (Member& member : members_) {
      for (const size_t position : member.positions) ++holders[position];
      AddPartitions(member);
    }
    for (size_t i = 0; i < holders.size(); ++i) schema_[i].nullable |= holders[i] < members_.size();
    MakeNamesUnique(schema_, location_);
  }

  void OpenMembers() {
    std::string first_format;
    for (const ListedFile& file : listing_.files()) {
      ThrowIfStopRequested();
      for (OpenedFile& opened : OpenDataFiles(file.input, options_)) {
        if (members_.empty()) first_format = opened.format;
        if (opened.format != first_format) {
          throw Error(Code::kSchemaMismatch, "is {}, but {} is {}", opened.format,
                      members_.front().file->input.name, first_format)
              .At({opened.name})
              .Hint("choose the files with a glob, as in 'folder/*.parquet'");
        }
        members_.push_back({&file, std::move(opened.reader)});
      }
    }
  }

  size_t Append(const Field& field) {
    names_.Add(field.name);
    schema_.push_back(field);
    return schema_.size() - 1;
  }

  void Widen(size_t position, const Field& field, const std::string& file) {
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

  void AddColumns(Member& member) {
    const Schema& own = member.reader->schema();
    const std::string& file = member.file->input.name;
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
        member.reader->HasNames() ? std::ranges::contains(taken, true) : own.size() == known;
    if (known > 0 && !fits) {
      throw Error(Code::kSchemaMismatch, "its columns are {}, which do not go with those of {}",
                  QuotedList(own_names.names()), members_.front().file->input.name)
          .At({file})
          .Hint("choose the files with a glob; if they have no header, pass --no-header");
    }
  }

  /// A file's own column goes before a folder of the same name.
  void AddPartitions(Member& member) {
    for (const PartitionValue& partition : member.file->partitions) {
      RequireUtf8(partition.key + partition.value.value_or(""), '\0', {member.file->input.name});
      const std::optional<size_t> known = names_.Find(partition.key);
      member.partitions.emplace_back(
          known ? *known : Append({partition.key, FieldType::Of(Kind::kUntyped)}), &partition);
    }
  }

  std::string location_;
  ReadOptions options_;
  Listing listing_;
  std::vector<Member> members_;
  Schema schema_;
  NameIndex names_;
};

}  // namespace

std::unique_ptr<Source> OpenFileSource(const std::string& location, const ExportRequest& request) {
  ReadOptions options = request.read;
  options.threads = Resources::For(request).threads;
  return std::make_unique<FileSource>(location, std::move(options));
}

}  // namespace wharf
