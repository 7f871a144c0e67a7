#include "connectors/object_store/new_object.h"

#include "connectors/object_store/upload.h"
#include "connectors/storage/workspace.h"

namespace wharf::store {
namespace {

class PendingObject : public NewFile {
 public:
  PendingObject(const Location& location, std::shared_ptr<Client> client, NewFileOptions options)
      : storage_(location.storage),
        path_(location.path),
        client_(std::move(client)),
        replace_(options.replace) {
    if (options.read_back || !client_->system().uploads_atomically) {
      workspace_.emplace(storage_, fmt::format("{}.{}.wharf-", FolderOf(path_), NameOf(path_)));
      workspace_->ClearAbandoned();
      aside_ = workspace_->folder() + "staged";
    }
    upload_ = std::make_unique<Upload>(client_, workspace_ ? aside_ : path_);
  }

  void Write(std::string_view bytes) override { upload_->Write(bytes); }
  void Finish() override { workspace_ ? upload_->Close() : upload_->Flush(); }
  InputFile ReadBack() override { return storage_->Open(aside_, storage_->Stat(aside_)); }

  void Publish() override {
    const std::string before = client_->VersionOf(path_);
    if (!replace_ && !before.empty())
      throw Error(Code::kRefused, "cannot publish {}: it has appeared meanwhile", path_);
    try {
      if (!workspace_) return upload_->Close();
      if (!storage_->Move(aside_, path_))
        throw Error(Code::kUnavailable, "cannot publish {}: {} is gone", path_, aside_);
    } catch (const Error& error) {
      const bool is_under_way = error.code() == Code::kCancelled || error.code() == Code::kTimeout;
      if (!is_under_way && IsStill(before)) throw;
      throw Error(Code::kOutcomeUnknown, "{}; {} is as it was, or has all of the new rows",
                  error.cause(), path_);
    }
  }

 private:
  bool IsStill(const std::string& version) const {
    try {
      return client_->VersionOf(path_) == version;
    } catch (const Error&) {
      return false;
    }
  }

  std::shared_ptr<Storage> storage_;
  std::string path_;
  std::shared_ptr<Client> client_;
  bool replace_;
  std::optional<Workspace> workspace_;
  std::string aside_;
  std::unique_ptr<Upload> upload_;
};

}  // namespace

std::unique_ptr<NewFile> NewObject(const Location& location, std::shared_ptr<Client> client,
                                   NewFileOptions options) {
  return std::make_unique<PendingObject>(location, std::move(client), options);
}

}  // namespace wharf::store
