#pragma once

#include <string>

#include "types/target_column.h"

namespace wharf::mysql {

/// The comment that marks a DATETIME column as holding instants in UTC. TIMESTAMP ends in 2038.
constexpr std::string_view kUtcComment = "UTC";

/// A column's type, as information_schema gives it.
struct NativeType {
  /// Such as "decimal(12,2) unsigned".
  std::string declared;
  std::string charset;
  std::string collation;
  std::string comment;
};

/// A column of that type, with the checks that its values must pass.
TargetColumn DescribeColumn(const std::string& name, const NativeType& native);

bool IsBitColumn(const TargetColumn& column);
/// Whether it is a column of text or bytes that holds more than `length` of them.
bool IsLongerThan(const TargetColumn& column, int length);

/// An expression that gives the column's value in a text that reads back as the same value.
std::string ExactText(const TargetColumn& column);

/// A condition, never NULL, that holds if the column after the prefixes `a` and `b` is identical.
std::string Identical(const TargetColumn& column, std::string_view a, std::string_view b);

}  // namespace wharf::mysql
