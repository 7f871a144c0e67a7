#include "connectors/files/file_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include "connectors/files/folder_sink.h"
#include "connectors/files/location.h"
#include "connectors/files/read_back.h"
#include "connectors/files/true_cause.h"
#include "connectors/storage/streams.h"

namespace wharf {
namespace {

class FileLoad : public Load {
 public:
  FileLoad(std::unique_ptr<NewFile> file, const TargetFormat& format, const LoadSpec& spec,
           const ExportRequest& request)
      : file_(std::move(file)),
        format_(format),
        spec_(spec),
        verifies_(request.verify),
        writer_(
            format.format->Create(Watched([this](std::string_view bytes) { file_->Write(bytes); }),
                                  spec.columns, request.write, spec.buffer_bytes)) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return std::make_unique<DigestedPart>(writer_->Encode(columns), columns, spec_.columns,
                                          verifies_);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) override {
    const auto& rows = static_cast<const DigestedPart&>(*part);
    sent_ += rows.digest();
    WithTrueCause([&] { writer_->Write(rows.encoded()); });
  }

  Receipt Finish(const KeyFeed& /*feed_keys*/) override {
    WithTrueCause([&] { writer_->Finish(); });
    file_->Finish();
    if (verifies_) {
      RequireSameFiles(sent_, DigestOfFile(file_->ReadBack(), format_, spec_.columns, spec_.threads,
                                           spec_.buffer_bytes));
    }
    return {};
  }

  void Commit() override { file_->Publish(); }

 private:
  std::unique_ptr<NewFile> file_;
  const TargetFormat& format_;
  const LoadSpec& spec_;
  bool verifies_;
  std::unique_ptr<FileWriter> writer_;
  Digest sent_;
};

bool IsStandardOutput(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

class FileSink : public Sink {
 public:
  FileSink(Location location, const Entry& entry, const ExportRequest& request)
      : location_(std::move(location)),
        request_(request),
        exists_(entry.Exists()),
        is_stream_(entry.type == Entry::Type::kStream),
        format_(ChooseTargetFormat(location_.path, request.write, is_stream_ ? "csv" : "")) {}

  std::string Name() const override {
    return IsStandardOutput(location_.path) ? "standard output" : location_.path;
  }
  std::string LocalPath() const override { return is_stream_ ? "" : location_.path; }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    if (is_stream_) return std::nullopt;
    if (exists_ && request_.mode == Mode::kAppend) {
      throw Error(Code::kRefused, "{} already exists", Name())
          .Hint("pass --mode overwrite to replace it");
    }
    if (!exists_ && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override {
    return format_.format->ColumnFor(field, request_.write);
  }
  bool WritesDigits() const override { return format_.format->WritesDigits(); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    if (!is_stream_) {
      return {SchemeOf(location_.path).empty() ? "write aside, sync and rename"
                                               : "upload out of sight, then publish",
              "the file appears whole or not at all"};
    }
    return {.name = "hold in a temporary file, then send",
            .reason = "nothing is sent unless every row is good",
            .caveat = "a failure while sending leaves the reader with part of the rows"};
  }

  std::unique_ptr<Load> Begin() override {
    return std::make_unique<FileLoad>(CreateFile(), format_, spec_, request_);
  }

 private:
  std::unique_ptr<NewFile> CreateFile() const {
    const std::string& path = location_.path;
    if (IsStandardOutput(path))
      return (request_.streams ? DirectStream : HeldStream)(File::Inherited(STDOUT_FILENO, Name()));
    if (is_stream_) return HeldStream(File::Open(path, O_WRONLY));
    return location_.storage->Create(
        path, {.replace = request_.mode != Mode::kAppend, .read_back = request_.verify});
  }

  Location location_;
  const ExportRequest& request_;
  bool exists_;
  bool is_stream_;
  TargetFormat format_;
  LoadSpec spec_;
};

}  // namespace

std::unique_ptr<Sink> MakeFileSink(const Location& location, const ExportRequest& request) {
  const std::string& path = location.path;
  if (request.KeepsLastOfKey())
    throw Error(Code::kUsage, "upsert, update and --key need a table, and {} is not one", path);
  const Entry entry =
      IsStandardOutput(path) ? Entry{.type = Entry::Type::kStream} : location.storage->Stat(path);
  if (path.ends_with('/') || entry.IsFolder() || !request.partition_by.empty()) {
    if (entry.Exists() && !entry.IsFolder())
      throw Error(Code::kUsage, "--partition-by needs a folder, and {} is not one", path);
    return MakeFolderSink({location.storage, AsFolder(path)}, entry.Exists(), request);
  }
  if (!request.replace_where.empty() || request.all_partitions) {
    throw Error(Code::kUsage,
                "--replace-where and --all-partitions do not apply to {}: a file is replaced whole",
                path)
        .Hint("write to a folder, by ending the target in a slash");
  }
  return std::make_unique<FileSink>(location, entry, request);
}

}  // namespace wharf
