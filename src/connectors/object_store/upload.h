#pragma once

#include "base/buffer.h"
#include "connectors/object_store/client.h"
#include "connectors/storage/storage.h"

namespace wharf::store {

/// An object on its way to a store. Destroying it before `Close` aborts the upload.
class Upload : public ScratchFile {
 public:
  Upload(std::shared_ptr<Client> client, std::string path);
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload() override;

  void Write(std::string_view bytes) override;
  /// Sends all that can be sent without completing the object.
  void Flush() { Send(Then::kWait); }
  void Close() override { Send(Then::kClose); }

 private:
  class Stream;
  enum class Then : uint8_t { kGoOn, kWait, kClose };

  void Send(Then then);

  std::shared_ptr<Client> client_;
  std::string path_;
  std::shared_ptr<Stream> stream_;
  Buffer unsent_;
  size_t in_flight_ = 0;
};

}  // namespace wharf::store
