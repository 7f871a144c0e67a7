#include "connectors/web/curl.h"

#include <dlfcn.h>

#include "base/error.h"

namespace wharf::web {
namespace {

void* Symbol(const char* name) {
  static void* const library = dlopen("libcurl.so.4", RTLD_LAZY);
  void* const symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr)
    throw Error(Code::kInternal, "this installation is incomplete: libcurl is missing");
  return symbol;
}

}  // namespace

#define WHARF_CURL(name) reinterpret_cast<decltype(&curl_##name)>(Symbol("curl_" #name))

const Curl& LoadCurl() {
  static const Curl kCurl = {WHARF_CURL(easy_init),    WHARF_CURL(easy_cleanup),
                             WHARF_CURL(easy_reset),   WHARF_CURL(easy_setopt),
                             WHARF_CURL(easy_perform), WHARF_CURL(easy_getinfo),
                             WHARF_CURL(slist_append), WHARF_CURL(slist_free_all)};
  return kCurl;
}

}  // namespace wharf::web
