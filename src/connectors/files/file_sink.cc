#include "connectors/files/file_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/staged_file.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

/// Where a file's bytes wait until they are published.
class Destination {
 public:
  virtual ~Destination() = default;
  virtual void Write(std::string_view bytes) = 0;
  virtual void Publish() = 0;
};

class RenamedFile : public Destination {
 public:
  RenamedFile(const std::string& path, bool replace) : file_(path), replace_(replace) {}

  void Write(std::string_view bytes) override { file_.Write(bytes); }
  void Publish() override { file_.Publish(replace_); }

 private:
  StagedFile file_;
  bool replace_;
};

/// A pipe cannot take bytes back, so it gets none until all rows are known to be good.
class HeldStream : public Destination {
 public:
  explicit HeldStream(File stream) : stream_(std::move(stream)) {}

  void Write(std::string_view bytes) override { held_.Write(bytes); }

  void Publish() override {
    Buffer block(256 * kKiB);
    try {
      uint64_t sent = 0;
      while (const size_t count = held_.ReadAt(sent, {block.data(), block.capacity()})) {
        sent += count;
        stream_.Write({block.data(), count});
      }
    } catch (const Error& error) {
      throw Error(Code::kOutcomeUnknown, "{}; it has only part of the rows", error.cause());
    }
  }

 private:
  File stream_;
  File held_ = File::Temporary();
};

class FileLoad : public Load {
 public:
  FileLoad(std::unique_ptr<Destination> destination, const Format& format, const LoadSpec& spec,
           const WriteOptions& options)
      : destination_(std::move(destination)),
        writer_(format.Create([this](std::string_view bytes) { destination_->Write(bytes); },
                              spec.columns, options, spec.buffer_bytes)) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return writer_->Encode(columns);
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) override {
    writer_->Write(*part);
  }
  Receipt Finish(const KeyFeed& /*feed_keys*/) override {
    writer_->Finish();
    return {};
  }
  void Commit() override { destination_->Publish(); }

 private:
  std::unique_ptr<Destination> destination_;
  std::unique_ptr<FileWriter> writer_;
};

bool IsStandardOutput(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

bool IsStream(const std::string& path) {
  std::error_code reported_later;
  return IsStandardOutput(path) || fs::is_other(fs::status(path, reported_later));
}

std::shared_ptr<const Format> ChooseFormat(const std::string& path, const WriteOptions& options) {
  if (path.ends_with('/') || fs::is_directory(path)) {
    throw Error(Code::kUsage, "the target {} is a folder", path)
        .Hint("name a file in it, such as orders.parquet");
  }
  return ChooseTargetFormat(path, options, IsStream(path) ? "csv" : "").format;
}

class FileSink : public Sink {
 public:
  FileSink(const std::string& path, const ExportRequest& request)
      : path_(path),
        request_(request),
        format_(ChooseFormat(path, request.write)),
        is_stream_(IsStream(path)) {}

  std::string Name() const override { return IsStandardOutput(path_) ? "standard output" : path_; }
  std::string LocalPath() const override { return is_stream_ ? "" : path_; }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    if (is_stream_) return std::nullopt;
    const bool exists = fs::exists(path_);
    if (exists && request_.mode == Mode::kAppend) {
      throw Error(Code::kRefused, "{} already exists", path_)
          .Hint("pass --mode overwrite to replace it");
    }
    if (!exists && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", path_);
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override {
    return format_->ColumnFor(field, request_.write);
  }
  bool WritesDigits() const override { return format_->WritesDigits(); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    if (!is_stream_)
      return {"write aside, sync and rename", "the file appears whole or not at all"};
    return {.name = "hold in a temporary file, then send",
            .reason = "nothing is sent unless every row is good",
            .caveat = "a failure while sending leaves the reader with part of the rows"};
  }

  std::unique_ptr<Load> Begin() override {
    std::unique_ptr<Destination> destination;
    if (is_stream_) {
      destination = std::make_unique<HeldStream>(IsStandardOutput(path_)
                                                     ? File::Inherited(STDOUT_FILENO, Name())
                                                     : File::Open(path_, O_WRONLY));
    } else {
      destination = std::make_unique<RenamedFile>(path_, request_.mode != Mode::kAppend);
    }
    return std::make_unique<FileLoad>(std::move(destination), *format_, spec_, request_.write);
  }

 private:
  std::string path_;
  const ExportRequest& request_;
  std::shared_ptr<const Format> format_;
  bool is_stream_;
  LoadSpec spec_;
};

}  // namespace

std::unique_ptr<Sink> MakeFileSink(const std::string& path, const ExportRequest& request) {
  if (request.KeepsLastOfKey() || !request.replace_where.empty() || request.verify) {
    throw Error(
        Code::kUsage,
        "upsert, update, --key, --replace-where and --verify need a table, and {} is a file", path);
  }
  return std::make_unique<FileSink>(path, request);
}

}  // namespace wharf
