#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <exception>
#include <new>

#include "formats/damage.h"

namespace wharf {

/// Arrow cannot take an exception, so one of ours crosses it inside a status.
class CarriedException : public arrow::StatusDetail {
 public:
  static constexpr const char* kTypeId = "wharf";

  const char* type_id() const override { return kTypeId; }
  std::string ToString() const override { return kTypeId; }

  std::exception_ptr exception = std::current_exception();
};

inline void Check(const arrow::Status& status) {
  if (status.ok()) return;
  if (const auto* carried = dynamic_cast<const CarriedException*>(status.detail().get()))
    std::rethrow_exception(carried->exception);
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  throw Damage(status.message());
}

template <typename T>
T Unwrap(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace wharf
