#include "jobs/tracked_file.h"

namespace wharf {
namespace {

class HeldPosition : public PositionStore {
 public:
  HeldPosition(std::string text, std::string& next)
      : text_(std::move(text)), next_(next), has_rows_(!text_.empty()) {}

  void NoteRows() { has_rows_ = true; }

  std::string Subject() const override { return ""; }
  std::optional<std::string> Claim(const std::string& /*name*/) override {
    return text_.empty() ? std::nullopt : std::optional(text_);
  }
  void Save(const std::string& text) override { next_ = text; }
  /// Only Wharf deletes increments, and that is no reason to start over.
  uint64_t Count(const Census& census) override { return has_rows_ ? census.rows : 0; }
  void Void(const std::function<bool(const std::string&)>& /*is_void*/) override {}
  std::map<std::string, std::string> List() override { return {}; }
  void Forget(std::span<const std::string> /*names*/) override {}

 private:
  std::string text_;
  std::string& next_;
  bool has_rows_;
};

class TrackedFile : public Sink {
 public:
  TrackedFile(std::unique_ptr<Sink> file, std::string text, std::string& next)
      : file_(std::move(file)), position_(std::move(text), next) {}

  std::string Name() const override { return file_->Name(); }
  std::string LocalPath() const override { return file_->LocalPath(); }
  std::optional<ExistingTarget> Open(const std::string& default_table) override {
    return file_->Open(default_table);
  }
  TargetColumn NewColumn(const Field& field) const override { return file_->NewColumn(field); }
  PositionStore* Positions() override { return &position_; }
  LoadMethod Prepare(const LoadSpec& spec) override { return file_->Prepare(spec); }
  std::unique_ptr<Load> Begin() override {
    position_.NoteRows();
    return file_->Begin();
  }

 private:
  std::unique_ptr<Sink> file_;
  HeldPosition position_;
};

}  // namespace

std::unique_ptr<Sink> WithPosition(std::unique_ptr<Sink> file, std::string text,
                                   std::string& next) {
  return std::make_unique<TrackedFile>(std::move(file), std::move(text), next);
}

}  // namespace wharf
