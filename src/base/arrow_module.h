#pragma once

namespace wharf {

/// The address of an entry point of libwharf-arrow.so, which is loaded on first use.
void* ArrowModuleSymbol(const char* name);

template <typename Function>
Function& ArrowModuleFunction(const char* name) {
  return *reinterpret_cast<Function*>(ArrowModuleSymbol(name));
}

}  // namespace wharf
