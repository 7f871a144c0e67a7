#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/request.h"

namespace wharf {

/// One option of an export. Flags, help and any other form of a request derive from these.
struct Option {
  enum class Arity : uint8_t {
    kFlag,  ///< Its value is "true" or "false".
    kOne,
    kRepeated,  ///< Each value adds to those before.
  };

  /// Without the dashes.
  std::string_view name;
  Arity arity;
  /// What stands for the value in help.
  std::string_view placeholder;
  std::string_view help;
  /// Returns false for a value that is not of the form that `placeholder` shows.
  bool (*parse)(ExportRequest&, const std::string& value);

  /// Throws `Code::kUsage` for a wrong value.
  void Apply(ExportRequest& request, const std::string& value) const;
};

struct OptionGroup {
  std::string_view title;
  /// Its options say how to read a source, and so apply where there is no target too.
  bool concerns_source;
  std::span<const Option> options;
};

std::span<const OptionGroup> OptionGroups();
/// Null if there is none of that name.
const Option* FindOption(std::string_view name);

std::string_view ModeName(Mode mode);

}  // namespace wharf
