// The storage of libwharf-arrow.so, which connectors/files looks up by name.

#include "connectors/object_store/object_store.h"

#pragma GCC visibility push(default)
extern "C" {

void WharfOpenObjectStore(const std::string& url, void (*check_stop)(), wharf::Location& opened) {
  opened = wharf::OpenObjectStore(url, check_stop);
}
}
#pragma GCC visibility pop
