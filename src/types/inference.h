#pragma once

#include <span>
#include <vector>

#include "types/field_type.h"
#include "types/spelling.h"
#include "types/text_profile.h"

namespace wharf {

/// What a column of untyped text turned out to hold.
struct Inferred {
  /// Set where the rules ask for a type or for digits. A decimal's precision is rounded up, so that
  /// a slightly longer value does not change it.
  FieldType type = FieldType::Of(Kind::kString);
  Spelling spelling;
  /// A float column that a decimal would hold as it was written, 12.50 as 12.50.
  bool is_plain_float = false;
  /// Nothing settles how to read its numbers or its dates, or those of a member.
  bool ambiguous_numbers = false;
  bool ambiguous_dates = false;
  /// The first value that is so. Its column is the path to it from this one, such as ".due".
  Place ambiguous;

  bool IsAmbiguous() const { return ambiguous_numbers || ambiguous_dates; }
  /// Whether both read every value alike.
  bool operator==(const Inferred& other) const;
};

/// Settles every column of one source together, since one column can show how another is spelled.
std::vector<Inferred> Infer(std::span<const TextProfile> profiles,
                            std::span<const TextColumnRules> rules);

}  // namespace wharf
