#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <new>

#include "base/error.h"

namespace wharf {

inline void Check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw Error(Code::kInvalidData, "{}", status.message());
}

template <typename T>
T Unwrap(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace wharf
