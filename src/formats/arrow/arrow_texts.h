#pragma once

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/util.h>
#include <arrow/type_traits.h>

#include <optional>
#include <string_view>

namespace wharf {

/// Calls `take` for each row of an array of strings or bytes, in any layout or behind a dictionary,
/// with its text or nothing for NULL. False, at once, for an array of anything else.
template <typename Take>
bool ForEachText(const std::shared_ptr<arrow::ArrayData>& data, Take take) {
  const auto array = arrow::MakeArray(data);
  const auto* encoded = dynamic_cast<const arrow::DictionaryArray*>(array.get());
  const arrow::Array& values = encoded == nullptr ? *array : *encoded->dictionary();
  const auto take_all = [&](const auto* texts) {
    if (texts == nullptr) return false;
    const auto text_at = [&](int64_t index) {
      return texts->IsNull(index) ? std::nullopt : std::optional(texts->GetView(index));
    };
    for (int64_t row = 0; row < data->length; ++row) {
      if (encoded == nullptr) {
        take(text_at(row));
      } else {
        take(encoded->IsNull(row) ? std::nullopt : text_at(encoded->GetValueIndex(row)));
      }
    }
    return true;
  };
  return take_all(dynamic_cast<const arrow::BinaryArray*>(&values)) ||
         take_all(dynamic_cast<const arrow::LargeBinaryArray*>(&values)) ||
         take_all(dynamic_cast<const arrow::BinaryViewArray*>(&values)) ||
         (values.type_id() == arrow::Type::FIXED_SIZE_BINARY &&
          take_all(static_cast<const arrow::FixedSizeBinaryArray*>(&values)));
}

}  // namespace wharf
