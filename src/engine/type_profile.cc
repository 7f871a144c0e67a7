#include "engine/type_profile.h"

#include "types/convert.h"

namespace wharf {
namespace {

/// What a new column for values of `type` holds.
FieldType StoredType(FieldType type, const ExportRequest& request) {
  const TypeProfile profile = request.type_profile;
  const bool is_long_number = type.Family().starts_with("BIG_");
  if (type.IsDate() && !request.output_date_pattern.empty()) return FieldType::Of(Kind::kString);
  if (profile == TypeProfile::kText && (type.IsDate() || is_long_number))
    return FieldType::Of(Kind::kString);
  if (profile == TypeProfile::kExternal && type.IsDate()) return FieldType::Integer();
  if (profile == TypeProfile::kExternal && type.Family() == "BIG_INTEGER")
    return FieldType::Decimal(kMaxDecimalDigits, 0);
  // Rounding can carry into a further digit.
  if (type.Family() == "BIG_DECIMAL" && !type.free_scale && type.precision < kMaxDecimalDigits &&
      std::cmp_less(request.decimal_precision.value_or(type.precision), type.precision))
    ++type.precision;
  for (Field& child : type.children) child.type = StoredType(child.type, request);
  return type;
}

/// Whether dates on their way into `type` end as text.
bool TakesDatesAsText(const FieldType& type) {
  if (type.kind == Kind::kList) return TakesDatesAsText(type.children.front().type);
  return type.kind == Kind::kString || type.kind == Kind::kJson;
}

/// With timestamps for the dates that end as text in `target`.
FieldType WithTimestampsForText(FieldType type, const FieldType& target) {
  if (type.IsDate() && target.kind == Kind::kString) return FieldType::Clock(Kind::kTimestamp, 9);
  if (type.kind == Kind::kList && target.kind == Kind::kList) {
    FieldType& element = type.children.front().type;
    element = WithTimestampsForText(element, target.children.front().type);
  }
  return type;
}

void ApplyTargetsRules(const ExportRequest& request, ColumnPlan& plan) {
  const TargetColumn& target = plan.target;
  const bool as_milliseconds = plan.restyle && plan.restyle->dates_as_milliseconds;
  if (target.admits &&
      !target.admits(as_milliseconds ? StoredType(plan.field_type, request) : plan.field_type)) {
    throw Error(Code::kSchemaMismatch, "its type {} cannot become {}", plan.field_type.Name(),
                target.native_type)
        .At({.column = plan.source_name})
        .Hint("change its type with --type, or leave it out with --columns");
  }
  if (!target.spells_dates_as_timestamps || as_milliseconds || !request.output_date_pattern.empty())
    return;
  if (FieldType type = WithTimestampsForText(plan.field_type, target.type);
      type != plan.field_type) {
    plan.field_type = std::move(type);
    plan.declared = true;
  }
}

}  // namespace

void ApplyTypeProfile(const Mapping& mapping, const Sink* sink, const ExportRequest& request,
                      std::span<ColumnPlan> plans) {
  const auto pattern = request.output_date_pattern.empty() || sink == nullptr
                           ? nullptr
                           : std::make_shared<const DatePattern>(request.output_date_pattern);
  for (size_t i = 0; i < plans.size(); ++i) {
    ColumnPlan& plan = plans[i];
    if (plan.role != MappedColumn::Role::kValue) continue;
    const std::optional<TargetColumn>& existing = mapping.columns[i].existing;
    const bool is_new = sink != nullptr && (!existing || existing->type.kind == Kind::kNull);
    Restyle restyle = {
        .date_pattern = is_new || TakesDatesAsText(plan.target.type) ? pattern : nullptr,
        .days_without_time = request.days_without_time,
        .dates_as_milliseconds = request.type_profile == TypeProfile::kExternal &&
                                 (is_new || !CanConvert(plan.field_type, plan.target.type)),
        .decimal_digits =
            static_cast<int>(std::min<uint64_t>(request.decimal_precision.value_or(0), INT32_MAX)),
        .time_zone = plan.options.time_zone};
    // Text is parsed straight into an existing column, which would find too many digits in it.
    if (plan.field_type.kind == Kind::kUntyped && plan.target.type.Family() == "BIG_DECIMAL" &&
        restyle.decimal_digits > 0) {
      plan.field_type = FieldType::FreeDecimal();
      plan.field_type.holds_nan = true;
    }
    if (restyle.dates_as_milliseconds && !is_new)
      RequireConvertible(plan, StoredType(plan.field_type, request), plan.target.type,
                         plan.target.native_type);
    if (restyle.Changes(plan.field_type)) {
      plan.declared = true;
      plan.restyle = std::move(restyle);
    }
    if (const FieldType stored = StoredType(plan.field_type, request);
        is_new && stored != plan.field_type) {
      const bool nullable = plan.target.nullable;
      plan.target = sink->NewColumn({plan.target.name, stored, nullable, plan.is_key,
                                     mapping.columns[i].declared.has_value()});
      plan.target.nullable = nullable;
      plan.declared = true;
      // The text of a timestamp has room for any digits that the file may hold.
      if (plan.field_type.kind == Kind::kTimestamp && plan.field_type.free_scale)
        plan.field_type = FieldType::Clock(Kind::kTimestamp, 9);
    }
    ApplyTargetsRules(request, plan);
  }
}

}  // namespace wharf
