#include "engine/plan.h"

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

FieldType WithNanos(FieldType type) {
  if (type.kind == Kind::kTimestamp && type.free_scale) return FieldType::Clock(type.kind, 9);
  for (Field& child : type.children) child.type = WithNanos(child.type);
  return type;
}

FieldType FieldTypeOf(const Field& field, const MappedColumn& column, const Inferred& inferred,
                      const Sink* sink) {
  if (column.declared) {
    const FieldType& declared = *column.declared;
    const bool digits_found = declared.kind == Kind::kBigDecimal && declared.precision == 0 &&
                              inferred.type.kind == Kind::kBigDecimal;
    return digits_found ? FieldType::FreeDecimal(inferred.type.precision,
                                                 declared.free_scale ? inferred.type.scale : 0)
                        : declared;
  }
  if (field.type.kind != Kind::kUntyped) return field.type;
  if (column.existing && column.existing->element != nullptr &&
      field.type.notation != Notation::kPlain) {
    if (inferred.type.kind == Kind::kList) return inferred.type;
    if (field.type.notation == Notation::kLoose)
      return {.kind = Kind::kList, .children = {{"element", inferred.type}}};
  }
  if (column.existing && column.existing->type.kind != Kind::kNull) return field.type;
  if (inferred.is_plain_float && sink != nullptr && sink->WritesDigits())
    return FieldType::FreeDecimal();
  return inferred.type;
}

bool Holds(const FieldType& type, bool (*test)(const FieldType&)) {
  return test(type) || std::ranges::any_of(type.children, [&](const Field& child) {
           return Holds(child.type, test);
         });
}

/// Decides whether nested values and JSON take their field type on the way to the target's.
void RouteNested(const Field& field, const Survey& survey, ColumnPlan& plan) {
  const bool is_json = field.type.notation == Notation::kJson && !plan.declared;
  const bool becomes_text = plan.field_type.IsNested() && !plan.target.type.IsNested();
  // From JSON to JSON text a value goes as it stands, whatever its members were taken for.
  if (is_json && becomes_text) return;
  if (becomes_text) {
    // JSON spells a member by its type, so that must be the schema's and not one batch's.
    plan.field_type = WithNanos(plan.field_type);
    plan.declared = true;
  }
  // A text column would lose the quotes that tell "1" from 1.
  if (is_json && plan.target.element == nullptr &&
      Holds(plan.field_type, [](const FieldType& type) { return type.kind == Kind::kJson; }))
    plan.declared = true;
  const auto has_spelling = [](const FieldType& type) { return type.IsNumber() || type.IsDate(); };
  if (Holds(plan.declared ? plan.field_type : plan.target.type, has_spelling))
    survey.RefuseAmbiguity(plan.source_index);
}

/// Makes an array column take `list`, to its full depth, element by element.
void TakeList(const FieldType& list, const TargetColumn& element, TargetColumn& array) {
  TargetColumn inner = element;
  if (const FieldType& member = list.children.front().type;
      member.kind == Kind::kList && element.type.kind != Kind::kJson)
    TakeList(member, element, inner);
  array.type = {.kind = Kind::kList, .children = {{"element", inner.type}}};
  array.check = [check = inner.check](const Column& lists, Findings& findings) {
    Findings of_elements;
    if (check) check(lists.children.front(), of_elements);
    BlameParents(lists, of_elements, findings);
  };
}

void Adopt(const TargetColumn& column, ColumnPlan& plan) {
  plan.target = column;
  if (column.element != nullptr && plan.field_type.kind == Kind::kList)
    TakeList(plan.field_type, *column.element, plan.target);
}

/// The source's own column, if it can be created in the same kind of database.
const TargetColumn* NativeColumn(const Source& source, const MappedColumn& column,
                                 const Sink* sink) {
  const Provenance& origin = source.provenance();
  if (column.existing || column.declared || sink == nullptr || origin.system.empty() ||
      origin.system != sink->System())
    return nullptr;
  // Not every type can be indexed.
  if (column.is_key &&
      !std::ranges::contains(origin.primary_key, source.schema()[column.source_index].name))
    return nullptr;
  const std::optional<TargetColumn>& native = origin.native_columns[column.source_index];
  return native ? &*native : nullptr;
}

/// Throws where rows would be matched or ordered by an inferred type, which one value can change.
void RefuseGuess(const MappedColumn& column, const ColumnPlan& plan, const ExportRequest& request) {
  std::string_view cause;
  if (column.orders && plan.field_type.kind == Kind::kString)
    cause = "is not all numbers or all dates, so --order-by would compare it as text";
  if (column.is_key && request.MatchesByKey() && column.existing &&
      column.existing->type.kind == Kind::kNull) {
    cause = "is a key that has no type in the table, where 1 and '1' differ";
  }
  if (cause.empty()) return;
  throw Error(Code::kAmbiguous, "{}", cause)
      .At({.column = plan.source_name})
      .Hint(fmt::format("say what it holds, as in --type {0}=integer or --type {0}=string",
                        plan.source_name));
}

}  // namespace

void RequireConvertible(const ColumnPlan& column, const FieldType& from, const FieldType& to,
                        const std::string& to_name) {
  if (CanConvert(from, to)) return;
  throw Error(Code::kSchemaMismatch, "its type {} cannot become {}", from.Name(), to_name)
      .At({.column = column.source_name})
      .Hint("leave it out with --columns, or send it to a text column");
}

std::vector<ColumnPlan> PlanColumns(const Source& source, const Mapping& mapping,
                                    const Survey& survey, const Sink* sink,
                                    const ExportRequest& request, bool keep_nanos) {
  const TimeZone time_zone(request.time_zone);
  const auto new_column = [&](const Field& field) {
    return sink != nullptr ? sink->NewColumn(field)
                           : TargetColumn{field.name, field.type, field.type.Name()};
  };
  std::vector<ColumnPlan> plans;
  for (const MappedColumn& column : mapping.columns) {
    const Field& field = source.schema()[column.source_index];
    const Inferred& inferred = survey.Of(column.source_index);
    ColumnPlan plan = {.source_index = column.source_index,
                       .source_name = field.name,
                       .field_type = FieldTypeOf(field, column, inferred, sink),
                       .declared = column.declared.has_value(),
                       .required = column.required,
                       .options = {request.round, time_zone, inferred.spelling},
                       .role = column.role,
                       .is_key = column.is_key,
                       .orders = column.orders};
    if (field.type.kind == Kind::kUntyped && !column.declared &&
        survey.SawValues(column.source_index))
      RefuseGuess(column, plan, request);
    if (keep_nanos) plan.field_type = WithNanos(plan.field_type);
    // Under `--on-invalid null` any value may become NULL.
    const bool nullable =
        !column.required && (field.nullable || request.on_invalid == OnInvalid::kNull);
    if (column.role == MappedColumn::Role::kDeleteFlag) {
      plan.field_type = FieldType::Of(Kind::kBoolean);
      plan.declared = true;
      plan.target = new_column({std::string(kDeleteColumn), FieldType::Integer()});
    } else if (column.role == MappedColumn::Role::kOrder) {
      // A target may stop at microseconds, but a time's standard text sorts as the time does.
      const bool as_text = plan.field_type.IsClock() && plan.field_type.scale > 6;
      plan.declared |= as_text;
      plan.target = new_column(
          {std::string(kOrderColumn), as_text ? FieldType::Of(Kind::kString) : plan.field_type});
    } else if (const TargetColumn* native = NativeColumn(source, column, sink)) {
      Adopt(*native, plan);
      plan.target.name = column.name;
      plan.target.nullable = nullable;
    } else if (!column.existing) {
      plan.target = new_column(
          {column.name, plan.field_type, nullable, column.is_key, column.declared.has_value()});
      const FieldType finer = WithNanos(plan.field_type);
      plan.could_keep_nanos =
          finer != plan.field_type && new_column({column.name, finer}).type != plan.target.type;
    } else {
      Adopt(*column.existing, plan);
      if (plan.target.type.kind == Kind::kNull) {
        const TargetColumn own = new_column({column.name, plan.field_type});
        plan.target.type = own.type;
        plan.target.check = own.check;
        plan.target.rewrite = own.rewrite;
      }
    }
    if (column.is_key || column.orders) plan.target.nullable = false;
    RouteNested(field, survey, plan);
    if (plan.declared)
      RequireConvertible(plan, field.type, plan.field_type, plan.field_type.Name());
    // `ApplyTypeProfile` checks what it turns into milliseconds.
    if (request.type_profile != TypeProfile::kExternal || !column.existing ||
        column.role != MappedColumn::Role::kValue)
      RequireConvertible(plan, plan.field_type, plan.target.type, plan.target.native_type);
    plans.push_back(std::move(plan));
  }
  return plans;
}

std::vector<FieldType> BoundFor(std::span<const ColumnPlan> plan, size_t fields) {
  std::vector<FieldType> types(fields);
  for (const ColumnPlan& column : plan) {
    types[column.source_index] = column.declared ? column.field_type : column.target.type;
  }
  return types;
}

std::optional<TargetColumn> PlanErrorColumn(const Mapping& mapping, const Sink& sink,
                                            const ExportRequest& request) {
  if (request.error_column.empty()) return std::nullopt;
  const Field text = {request.error_column, FieldType::Of(Kind::kString)};
  TargetColumn column = mapping.error_column.value_or(sink.NewColumn(text));
  if (column.type.kind == Kind::kNull) column.type = text.type;
  if (column.type != text.type || !column.nullable) {
    throw Error(Code::kSchemaMismatch,
                "--error-column needs a text column that takes NULL, and {} is not one",
                Quoted(column.name));
  }
  return column;
}

LoadSpec DescribeColumns(const Plan& plan, const Mapping& mapping) {
  LoadSpec spec;
  std::multimap<size_t, std::string> key;
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    const ColumnPlan& column = plan.columns[i];
    const bool is_stored = column.role == MappedColumn::Role::kValue;
    (is_stored ? spec.columns : spec.bookkeeping).push_back(column.target);
    if (is_stored && !plan.creates && !mapping.columns[i].existing)
      spec.added.push_back(column.target.name);
    if (column.is_key) key.emplace(mapping.columns[i].key_position, column.target.name);
    if (column.orders) spec.order_by = column.target.name;
  }
  for (const auto& [position, name] : key) spec.key.push_back(name);
  if (plan.error_column) {
    spec.columns.push_back(*plan.error_column);
    if (!plan.creates && !mapping.error_column) spec.added.push_back(plan.error_column->name);
  }
  return spec;
}

}  // namespace wharf
