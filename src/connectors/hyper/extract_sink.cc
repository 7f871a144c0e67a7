#include "connectors/hyper/extract_sink.h"

#include <fcntl.h>

#include "base/staged_file.h"
#include "base/strings.h"
#include "connectors/hyper/extract.h"
#include "connectors/hyper/install.h"
#include "connectors/hyper/packaged.h"
#include "connectors/hyper/rows.h"
#include "connectors/storage/whole_files.h"

namespace wharf {
namespace hyper {
namespace {

namespace fs = std::filesystem;

std::string FormatOf(const std::string& path, const ExportRequest& request) {
  return LowerAscii(request.write.format.empty()
                        ? path.substr(std::min(path.rfind('.'), path.size() - 1) + 1)
                        : request.write.format);
}

/// On this machine the file is made beside its place, and needs no copy.
class LocalFile {
 public:
  explicit LocalFile(const std::string& path) : staged_(path) {}

  fs::path folder() const { return fs::absolute(staged_.aside()).parent_path(); }
  void Publish(const std::string& made, bool replace) {
    File::Open(made, O_RDONLY).Sync();
    fs::permissions(made, fs::status(staged_.aside()).permissions());
    fs::rename(made, staged_.aside());
    staged_.Publish(replace);
  }

 private:
  StagedFile staged_;
};

class ExtractFileLoad : public Load {
 public:
  ExtractFileLoad(Engine& engine, const Location& file, const LoadSpec& spec,
                  const ExportRequest& request)
      : file_(file),
        request_(request),
        local_(file.path.contains("://") ? nullptr : std::make_unique<LocalFile>(file.path)),
        extract_(engine, local_ == nullptr ? "" : local_->folder(), spec, request, false),
        made_(extract_.path()) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return extract_.Encode(columns);
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    extract_.Stage(std::move(part), std::move(on_refusal));
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    Receipt receipt = extract_.Finish(feed_keys);
    if (FormatOf(file_.path, request_) == "tdsx") {
      made_ = extract_.folder() / "packaged.tdsx";
      WritePackaged(extract_.path(), ExtractTable(request_), fs::path(file_.path).stem(), made_);
    }
    if (local_ == nullptr) Upload();
    return receipt;
  }

  void Commit() override {
    local_ == nullptr ? upload_->Publish() : local_->Publish(made_, Replaces());
  }

 private:
  bool Replaces() const { return request_.mode != Mode::kAppend; }

  void Upload() {
    upload_ = file_.storage->Create(file_.path, {.replace = Replaces()});
    const File made = File::Open(made_, O_RDONLY);
    Fill(*upload_, std::bind_front(&File::ReadAt, &made));
  }

  const Location& file_;
  const ExportRequest& request_;
  std::unique_ptr<LocalFile> local_;
  std::unique_ptr<NewFile> upload_;
  Extract extract_;
  std::string made_;
};

class ExtractSink : public Sink {
 public:
  ExtractSink(Location file, const ExportRequest& request)
      : file_(std::move(file)),
        request_(request),
        engine_(request.dry_run ? nullptr : std::make_unique<Engine>()) {}

  std::string Name() const override { return file_.path; }
  std::string LocalPath() const override { return file_.path; }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    const Entry entry = file_.storage->Stat(file_.path);
    if (file_.path == "-" || file_.path.ends_with('/') || (entry.Exists() && !entry.IsFile()))
      throw Error(Code::kUsage, "an extract is one file, which {} is not", Name());
    if (entry.Exists() && request_.mode == Mode::kAppend)
      throw Error(Code::kRefused, "{} already exists", Name())
          .Hint("pass --mode overwrite to replace it");
    if (!entry.Exists() && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override { return hyper::NewColumn(field); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    return {
        .name = fmt::format("binary COPY by the engine {} into a file of format {}, then rename",
                            FindEngine(), FormatVersion(spec.columns)),
        .reason = "the file appears whole or not at all"};
  }

  std::unique_ptr<Load> Begin() override {
    return std::make_unique<ExtractFileLoad>(*engine_, file_, spec_, request_);
  }

 private:
  Location file_;
  const ExportRequest& request_;
  std::unique_ptr<Engine> engine_;
  LoadSpec spec_;
};

}  // namespace
}  // namespace hyper

bool IsExtract(const std::string& path, const ExportRequest& request) {
  const std::string format = hyper::FormatOf(path, request);
  return format == "hyper" || format == "tdsx" || format == "tde";
}

std::unique_ptr<Sink> MakeExtractSink(const Location& file, const ExportRequest& request) {
  hyper::RefuseTde(hyper::FormatOf(file.path, request));
  if (request.KeepsLastOfKey() || !request.replace_where.empty())
    throw Error(
        Code::kUsage,
        "upsert, update, --key and --replace-where do not apply to {}: a file is replaced whole",
        file.path);
  return std::make_unique<hyper::ExtractSink>(file, request);
}

}  // namespace wharf
