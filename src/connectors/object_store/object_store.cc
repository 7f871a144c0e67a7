#include "connectors/object_store/object_store.h"

#include "base/units.h"
#include "connectors/object_store/lease.h"
#include "connectors/object_store/new_object.h"
#include "connectors/object_store/object_input.h"
#include "connectors/object_store/upload.h"

namespace wharf {
namespace store {
namespace {

using Files = arrow::fs::FileSystem;

Entry EntryOf(const arrow::fs::FileInfo& info) {
  return {.name = info.base_name(),
          .type = info.IsFile()        ? Entry::Type::kFile
                  : info.IsDirectory() ? Entry::Type::kFolder
                                       : Entry::Type::kAbsent,
          .size = static_cast<uint64_t>(std::max<int64_t>(info.size(), 0)),
          .modified = info.mtime().time_since_epoch()};
}

arrow::Status UnlessAbsent(const arrow::Status& status) {
  return IsAbsence(status) ? arrow::Status::OK() : status;
}

class ObjectStore : public Storage, public std::enable_shared_from_this<ObjectStore> {
 public:
  explicit ObjectStore(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  std::string Resolve(const std::string& path) const override {
    const size_t end = path.find("://");
    std::string resolved = (path.starts_with("s3")     ? "s3"
                            : path.starts_with("abfs") ? "abfs"
                                                       : path.substr(0, end)) +
                           path.substr(end);
    if (resolved.ends_with('/')) resolved.pop_back();
    return resolved;
  }

  size_t Concurrency(size_t threads) const override { return std::max<size_t>(threads, 16); }

  Entry Stat(const std::string& path) override {
    return EntryOf(client_->Call("read", path, [inner = client_->Inner(path)](Files& files) {
      return files.GetFileInfo(inner);
    }));
  }

  std::vector<Entry> List(const std::string& folder) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = client_->Inner(folder);
    selector.allow_not_found = true;
    std::vector<Entry> entries;
    for (const arrow::fs::FileInfo& info :
         client_->Call("list", folder, [=](Files& files) { return files.GetFileInfo(selector); })) {
      // Hadoop marks a folder with an empty object beside it.
      if (info.path() != selector.base_dir && !info.path().ends_with("_$folder$"))
        entries.push_back(EntryOf(info));
    }
    return entries;
  }

  InputFile Open(const std::string& path, const Entry& listed) override {
    return {path, [input = OpenObject(client_, cache_, path, listed.size)] { return input; }};
  }

  std::unique_ptr<NewFile> Create(const std::string& path, NewFileOptions options) override {
    return NewObject({shared_from_this(), path}, client_, options);
  }
  std::unique_ptr<ScratchFile> CreateScratch(const std::string& path) override {
    return std::make_unique<Upload>(client_, path);
  }
  std::unique_ptr<Claim> MakeClaim(const std::string& path, std::chrono::seconds lease) override {
    PrepareFolder(FolderOf(path));
    return MakeLease(shared_from_this(), path, lease);
  }

  void PrepareFolder(const std::string& folder) override {
    if (!client_->system().has_folders) return;
    client_->Call("create", folder, [inner = client_->Inner(folder)](Files& files) {
      return files.CreateDir(inner, true);
    });
  }

  bool Move(const std::string& from, const std::string& to) override {
    const Entry entry = Stat(from);
    if (!entry.Exists()) return false;
    if (entry.size > client_->system().largest_move) {
      CopyThroughHere(from, entry.size, to);
      Remove(from);
      return true;
    }
    client_->Call("publish", to,
                  [source = client_->Inner(from), target = client_->Inner(to)](Files& files) {
                    // Azure renames only in an account with a hierarchical namespace.
                    arrow::Status status = files.Move(source, target);
                    if (!status.IsNotImplemented()) return status;
                    ARROW_RETURN_NOT_OK(files.CopyFile(source, target));
                    return files.DeleteFile(source);
                  });
    return true;
  }

  void Remove(const std::string& path) override {
    client_->Call("remove", path, [inner = client_->Inner(path)](Files& files) {
      return UnlessAbsent(files.DeleteFile(inner));
    });
  }
  void RemoveTree(const std::string& folder) override {
    if (!Stat(folder).IsFolder()) return;
    client_->Call("remove", folder, [inner = client_->Inner(folder)](Files& files) {
      return UnlessAbsent(files.DeleteDir(inner));
    });
  }
  void RemoveIfEmpty(const std::string& /*folder*/) override {}
  void Sync(std::span<const std::string> /*paths*/) override {}

 private:
  void CopyThroughHere(const std::string& from, uint64_t size, const std::string& to) {
    constexpr size_t kStep = 16 * kMiB;
    Upload copy(client_, to);
    for (uint64_t at = 0; at < size; at += kStep)
      copy.Write(ReadRange(*client_, from, at, std::min(kStep, size - at)).view());
    copy.Close();
  }

  std::shared_ptr<Client> client_;
  std::shared_ptr<BlockCache> cache_ = std::make_shared<BlockCache>();
};

}  // namespace
}  // namespace store

Location OpenObjectStore(const std::string& url, void (*check_stop)()) {
  const store::StoreUrl parts(url);
  const auto client = std::make_shared<store::Client>(store::SystemAt(parts), check_stop);
  return {std::make_shared<store::ObjectStore>(client), client->system().origin + parts.path};
}

}  // namespace wharf
