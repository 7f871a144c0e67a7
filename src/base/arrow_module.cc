#include "base/arrow_module.h"

#include <dlfcn.h>

#include "base/error.h"

namespace wharf {

void* ArrowModuleSymbol(const char* name) {
  void* module = dlopen("libwharf-arrow.so", RTLD_LAZY);
  void* symbol = module == nullptr ? nullptr : dlsym(module, name);
  if (symbol != nullptr) return symbol;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps one message for each thread.
  throw Error(Code::kInternal, "this installation is incomplete: {}", dlerror());
}

}  // namespace wharf
