#pragma once

// Values as bytes, for another process of the same program. The form is never stored.

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <spanstream>
#include <sstream>

namespace wharf {

template <typename... Values>
std::string Pack(const Values&... values) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(values...);
  return std::move(bytes).str();
}

template <typename... Values>
void Unpack(std::string_view packed, Values&... values) {
  std::ispanstream bytes(packed);
  cereal::BinaryInputArchive{bytes}(values...);
}

}  // namespace wharf

/// Lists the members of a struct for `Pack`, each as a member of `it`. Use it in the struct's
/// namespace.
// NOLINTBEGIN(misc-use-internal-linkage): cereal finds it in that namespace.
#define WHARF_PACKS(Type, ...)                 \
  template <typename Archive>                  \
  void serialize(Archive& archive, Type& it) { \
    archive(__VA_ARGS__);                      \
  }
// NOLINTEND(misc-use-internal-linkage)
