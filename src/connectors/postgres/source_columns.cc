#include "connectors/postgres/source_columns.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/postgres/column_types.h"
#include "connectors/postgres/oids.h"

namespace wharf::postgres {
namespace {

/// For each column of a result: the name of its type; whether that is a plain one; the type of its
/// elements, else 0; whether it or they are an enum; and as the table declares it, whether it is
/// NOT NULL and its dimensions.
constexpr std::string_view kTypesQuery = R"(
SELECT format_type(t.oid, modifier), t.typtype <> 'p', coalesce(e.oid, 0), coalesce(e.typtype, t.typtype) = 'e',
       attnotnull, greatest(attndims, 1)
FROM (VALUES {}) c(place, type, modifier, relation, number) JOIN pg_type t ON t.oid = type::oid
LEFT JOIN pg_type e ON e.oid = t.typelem AND t.typinput = 'array_in'::regproc
LEFT JOIN pg_attribute ON (attrelid, attnum) = (relation::oid, number) ORDER BY place)";

/// Unlike a cast, this gives what the server would print.
std::string AsPrinted(const std::string& name) {
  return fmt::format("CASE WHEN num_nulls({0}) = 0 THEN format('%s', {0}) END", name);
}

/// Sets how a value, or each element of an array, is read.
void ChooseWire(int64_t oid, int modifier, bool is_enum, bool is_array, SourceColumn& column) {
  const std::string name = SqlName(column.field.name);
  if (oid == kMoney) {
    column.expression = name + (is_array ? "::numeric[]" : "::numeric");
    oid = kNumeric;
  }
  TargetColumn described;
  const bool is_printed = DescribeType(oid, modifier, is_enum, described) == Wire::kServerText;
  if (is_printed) column.expression = is_array ? name + "::text[]" : AsPrinted(name);
  column.wire = is_printed ? kText : oid;
  column.field.type = described.type;
}

TargetColumn NativeColumn(const std::string& native_type, int64_t oid, int64_t element_oid,
                          int modifier) {
  TargetColumn native = {.native_type = native_type};
  DescribeType(oid, modifier, false, native);
  if (element_oid != 0) {
    TargetColumn element;
    DescribeType(element_oid, modifier, false, element);
    native.element = std::make_shared<TargetColumn>(std::move(element));
  }
  return native;
}

}  // namespace

void DescribeColumns(Connection& connection, std::span<const ColumnSetting> types,
                     Selection& selection) {
  // A result has the types at the bottom of its domains.
  const Result shape = connection.Query(fmt::format("SELECT * FROM {} LIMIT 0", selection.from));
  const PGresult* const result = shape.get();
  std::vector<std::string> values;
  for (int i = 0; i < PQnfields(result); ++i) {
    selection.columns.push_back({{.name = PQfname(result, i)}});
    values.push_back(fmt::format("({}, {}, {}, {}, {})", i, PQftype(result, i), PQfmod(result, i),
                                 PQftable(result, i), PQftablecol(result, i)));
  }
  if (values.empty()) return;
  MakeNamesUnique(selection);

  const Result facts = connection.Query(fmt::format(kTypesQuery, Join(values, ", ")));
  for (int i = 0; i < facts.rows(); ++i) {
    SourceColumn& column = selection.columns[i];
    Field& field = column.field;
    const int64_t oid = PQftype(result, i);
    const int64_t element = facts.Integer(i, 2);
    const bool is_list =
        element != 0 && std::ranges::none_of(types, [&](const ColumnSetting& type) {
          return FoldCase(type.column) == FoldCase(field.name) &&
                 ParseFieldType(type.value) == FieldType::Of(Kind::kString);
        });
    ChooseWire(is_list ? element : oid, PQfmod(result, i),
               facts.Flag(i, 3) && (is_list || element == 0), is_list, column);
    for (int64_t level = is_list ? facts.Integer(i, 5) : 0; level > 0; --level)
      field.type = {.kind = Kind::kList, .children = {{"element", field.type}}};
    // An outer join can give NULL from any column.
    field.nullable = !selection.query.empty() || !facts.Flag(i, 4);
    // How money is spelled depends on each server's locale.
    if (oid < kFirstUserOid && facts.Flag(i, 1) && oid != kMoney && element != kMoney)
      column.native = NativeColumn(facts.Text(i, 0), oid, element, PQfmod(result, i));
  }
}

}  // namespace wharf::postgres
