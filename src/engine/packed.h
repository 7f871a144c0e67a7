#pragma once

// What travels between the driver and the tasks of a cluster, and is not private to one file.

#include "base/pack.h"
#include "engine/digest.h"
#include "types/field_type.h"
#include "types/mark.h"
#include "types/share.h"
#include "types/text_profile.h"

namespace wharf {

WHARF_PACKS(Place, it.source, it.line, it.is_text, it.column, it.value)
WHARF_PACKS(Mark, cereal::binary_data(&it, sizeof it))
WHARF_PACKS(Digest, it.rows, it.sum)
WHARF_PACKS(FieldType, it.kind, it.bits, it.is_unsigned, it.precision, it.scale, it.free_scale,
            it.holds_nan, it.empty_is_missing, it.is_between_commas, it.notation, it.children)
WHARF_PACKS(Field, it.name, it.type, it.nullable, it.is_key, it.is_declared)
WHARF_PACKS(TextProfile::Numbers, it.fraction, it.exponent, it.bare_exponent, it.grouped,
            it.beyond_integer, it.beyond_float, it.integer_digits, it.scale)
WHARF_PACKS(TextProfile, it.seen, it.with_point, it.with_comma, it.only_day_first,
            it.only_month_first, it.ambiguous, it.members, it.member_name, it.elements)
WHARF_PACKS(Bookmark, it.offset, it.line, it.bytes)
WHARF_PACKS(Stretch, it.from, it.end_offset)
WHARF_PACKS(Share::File, it.name, it.size, it.modified)
WHARF_PACKS(Share, it.files, it.stretch)

}  // namespace wharf
