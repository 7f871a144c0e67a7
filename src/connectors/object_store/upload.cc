#include "connectors/object_store/upload.h"

#include <arrow/io/interfaces.h>

#include <tuple>

#include "base/units.h"

namespace wharf::store {
namespace {

constexpr size_t kStepBytes = kMiB;
/// Arrow sends parts of 10 MiB in the background, and would queue any number of them.
constexpr size_t kMostInFlight = 30 * kMiB;

}  // namespace

/// Shared with the call in progress, which may outlast the upload.
class Upload::Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() {
    if (stream_ == nullptr || stream_->closed()) return;
    std::ignore = stream_->Flush();
    // Arrow closes a stream that is destroyed open, and that would publish part of the object.
    if (!stream_->Abort().ok()) std::ignore = std::make_unique<Handle>(stream_).release();
  }

  arrow::Status Send(arrow::fs::FileSystem& files, const std::string& inner, std::string_view bytes,
                     Then then) {
    if (stream_ == nullptr) {
      ARROW_ASSIGN_OR_RAISE(stream_, files.OpenOutputStream(inner));
    }
    if (!bytes.empty()) ARROW_RETURN_NOT_OK(stream_->Write(bytes));
    if (then == Then::kGoOn) return arrow::Status::OK();
    return then == Then::kWait ? stream_->Flush() : stream_->Close();
  }

 private:
  using Handle = std::shared_ptr<arrow::io::OutputStream>;

  Handle stream_;
};

Upload::Upload(std::shared_ptr<Client> client, std::string path)
    : client_(std::move(client)), path_(std::move(path)), stream_(std::make_shared<Stream>()) {}

Upload::~Upload() {
  try {
    client_->Await(InBackground([last = std::move(stream_)] {}));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): parts alone are no object.
  }
}

void Upload::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kStepBytes - unsent_.size());
    unsent_.Append(piece);
    bytes.remove_prefix(piece.size());
    if (unsent_.size() < kStepBytes) return;
    client_->ThrowIfStopped();
    in_flight_ = (in_flight_ + kStepBytes) % kMostInFlight;
    Send(in_flight_ == 0 ? Then::kWait : Then::kGoOn);
  }
}

void Upload::Send(Then then) {
  client_->Call(
      "write", path_,
      [stream = stream_, inner = client_->Inner(path_), then, bytes = std::exchange(unsent_, {})](
          arrow::fs::FileSystem& files) { return stream->Send(files, inner, bytes.view(), then); });
}

}  // namespace wharf::store
