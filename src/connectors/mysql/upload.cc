#include "connectors/mysql/upload.h"

#include <errmsg.h>

#include <cstdio>

namespace wharf::mysql {
namespace {

int Open(void** state, const char* /*name*/, void* upload) {
  *state = upload;
  return static_cast<int>(upload == nullptr);
}

int Read(void* state, char* out, unsigned size) {
  Upload& upload = *static_cast<Upload*>(state);
  while (upload.current.empty() && !upload.later.empty()) {
    upload.current = upload.later.front();
    upload.later = upload.later.subspan(1);
  }
  const size_t count = upload.current.copy(out, size);
  upload.current.remove_prefix(count);
  return static_cast<int>(count);
}

void Close(void* /*state*/) {}

int Explain(void* /*state*/, char* out, unsigned size) {
  std::snprintf(out, size, "the server asked for a local file, and was refused");
  return CR_UNKNOWN_ERROR;
}

}  // namespace

void OfferUpload(MYSQL* handle, Upload* upload) {
  mysql_set_local_infile_handler(handle, Open, Read, Close, Explain, upload);
}

}  // namespace wharf::mysql
