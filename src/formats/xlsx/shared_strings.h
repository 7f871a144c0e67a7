#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/format.h"

namespace wharf::xlsx {

/// The texts that cells refer to by number. Once those of all open workbooks pass 32 MiB, more are
/// kept in mapped temporary files.
class SharedStrings {
 public:
  /// A workbook may have no such `part`.
  explicit SharedStrings(const std::optional<InputFile>& part);

  std::optional<std::string_view> Find(uint64_t number) const;

 private:
  class Store;

  std::shared_ptr<Store> texts_;
  /// Where each text begins, and where the last ends.
  std::shared_ptr<Store> offsets_;
};

}  // namespace wharf::xlsx
