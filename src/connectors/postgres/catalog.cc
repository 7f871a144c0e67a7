#include "connectors/postgres/catalog.h"

#include "base/strings.h"
#include "connectors/postgres/oids.h"
#include "connectors/postgres/statements.h"

namespace wharf::postgres {
namespace {

// In each query {0} is the table's OID.

constexpr std::string_view kFactsQuery = R"(
SELECT relkind, relhastriggers, relhasrules, relhassubclass, row_security_active(oid)
FROM pg_class WHERE oid = {0})";

/// The last values are the sequence that the column owns or takes its default from, and any
/// collation but the default one.
constexpr std::string_view kColumnsQuery = R"(
SELECT attname, format_type(atttypid, atttypmod), attnotnull, atthasdef OR attidentity <> '',
       attgenerated <> '', atttypid, atttypmod,
       CASE WHEN atthasdef OR attidentity <> '' THEN coalesce(
         pg_get_serial_sequence({0}::text, attname),
         (SELECT refobjid::regclass::text FROM pg_attrdef d
          JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
          WHERE (adrelid, adnum) = (attrelid, attnum)
            AND pg_get_expr(adbin, adrelid) = format('nextval(%L::regclass)', refobjid::regclass))) END,
       CASE WHEN attcollation NOT IN (0, 100) THEN ' COLLATE ' || attcollation::regcollation END
FROM pg_attribute WHERE attrelid = {0} AND attnum > 0 AND NOT attisdropped ORDER BY attnum)";

/// One row for each column of each constraint, and for each unique index of one column.
constexpr std::string_view kConstraintsQuery = R"(
SELECT conname, contype = 'p', cardinality(conkey), attname, array_position(conkey, attnum)
FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
WHERE conrelid = {0} AND contype <> 'n'
UNION ALL SELECT relname, false, 1, attname, 1 FROM pg_index JOIN pg_class c ON c.oid = indexrelid
JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
WHERE indrelid = {0} AND indisunique AND indnkeyatts = 1
ORDER BY 5)";

/// The table and its partitions or heirs, at any depth.
constexpr std::string_view kFamily = R"(
WITH RECURSIVE family(member) AS (
  SELECT {0}::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member))";

/// One row for each column of each foreign key that points at the family.
constexpr std::string_view kReferencesQuery = R"(
SELECT k.oid, k.conrelid::regclass, own.attname, referenced.attname,
       k.confdeltype IN ('c', 'n', 'd') OR k.confupdtype IN ('c', 'n', 'd'), k.conrelid IN (TABLE family)
FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) AS pair(own_number, referenced_number)
JOIN pg_attribute own ON (own.attrelid, own.attnum) = (k.conrelid, own_number)
JOIN pg_attribute referenced ON (referenced.attrelid, referenced.attnum) = (k.confrelid, referenced_number)
WHERE k.contype = 'f' AND k.confrelid IN (TABLE family) AND NOT EXISTS (
  SELECT FROM pg_constraint parent WHERE parent.oid = k.conparentid AND parent.confrelid IN (TABLE family))
ORDER BY k.oid)";

/// The bits of tgtype are 2 for BEFORE, 4 for INSERT and 8 for DELETE.
constexpr std::string_view kTriggersQuery = R"(
SELECT bool_or(tgtype & 6 = 6), bool_or(tgtype & 8 = 8)
FROM pg_trigger WHERE tgrelid IN (TABLE family) AND NOT tgisinternal AND tgenabled <> 'D')";

constexpr std::string_view kTruncateQuery = R"(
SELECT has_table_privilege({0}, 'TRUNCATE'), EXISTS (SELECT FROM pg_publication WHERE NOT pubtruncate))";

/// Here {0} is a type. The last value is the type of an array's elements, else 0.
constexpr std::string_view kTypeQuery = R"(
SELECT typtype, typbasetype, typtypmod, typdefault IS NOT NULL, format_type(typbasetype, typtypmod),
       CASE WHEN typinput = 'array_in'::regproc AND typdelim = ',' THEN typelem ELSE 0 END
FROM pg_type WHERE oid = {0})";

/// Here {0} and {1} are a name and a schema. The routines of the exact name come first.
constexpr std::string_view kRoutinesQuery = R"(
SELECT oid, format('%s %s.%I', CASE prokind WHEN 'p' THEN 'CALL' ELSE 'SELECT' END,
                   pronamespace::regnamespace, proname),
       coalesce(proargmodes && '{{o,b,v}}', false), proname
FROM pg_proc WHERE proname IN ({0}, lower({0})) AND prokind IN ('p', 'f')
AND CASE {1} WHEN '' THEN pg_function_is_visible(oid) ELSE pronamespace = coalesce(
  to_regnamespace(quote_ident({1})), to_regnamespace(quote_ident(lower({1})))) END
ORDER BY proname <> {0})";

/// The parameters of the routine {0}, in the shape of `kColumnsQuery`.
constexpr std::string_view kParametersQuery = R"(
SELECT coalesce(nullif(proargnames[place], ''), 'column_' || place), format_type(type, NULL),
       false, false, false, type, -1, NULL, NULL
FROM pg_proc, unnest(proargtypes::oid[]) WITH ORDINALITY AS parameter(type, place)
WHERE oid = {0} ORDER BY place)";

class Describer {
 public:
  Describer(Connection& connection, const std::string& sql_name)
      : connection_(connection), oid_(Literal(sql_name) + "::regclass") {
    relation_.table.sql_name = sql_name;
  }

  Relation Describe(const std::string& prelude, Mode mode) {
    const std::vector<Result> results = connection_.Run(
        prelude + Sql(kFactsQuery) + ";" + Sql(kColumnsQuery) + ";" + Sql(kConstraintsQuery));
    const auto last = results.rbegin();
    const Result& facts = last[2];
    ReadColumns(last[1]);
    ReadConstraints(last[0]);

    const std::string kind = facts.Text(0, 0);
    const bool has_heirs = facts.Flag(0, 3);
    relation_.table.has_heirs = has_heirs && kind != "p";
    relation_.table.is_indirect = kind != "r" && kind != "p";
    if (facts.Flag(0, 2)) relation_.copy_obstacle = kind == "v" ? "it is a view" : "it has rules";
    if (facts.Flag(0, 4)) relation_.copy_obstacle = "it has row security";
    relation_.truncate_obstacle =
        kind == "p" || has_heirs ? "it has partitions or heirs" : relation_.copy_obstacle;
    if (facts.Flag(0, 1) || has_heirs) ReadTriggersAndReferences();
    if (kind == "v") LeaveNullsToServer();
    if (mode == Mode::kOverwrite) ReadTruncateRights();
    if (mode == Mode::kRecreate) ReadDependents();
    return std::move(relation_);
  }

  std::vector<TargetColumn> DescribeParameters(const std::string& routine_oid) {
    ReadColumns(connection_.Query(ReplaceAll(kParametersQuery, "{0}", routine_oid)));
    return std::move(relation_.table.columns);
  }

 private:
  std::string Sql(std::string_view query) const { return ReplaceAll(query, "{0}", oid_); }

  void ReadColumns(const Result& rows) {
    for (int row = 0; row < rows.rows(); ++row) {
      TargetColumn column = {.name = rows.Text(row, 0),
                             .native_type = rows.Text(row, 1),
                             .nullable = !rows.Flag(row, 2),
                             .has_default = rows.Flag(row, 3),
                             .generated = rows.Flag(row, 4)};
      relation_.wires[column.name] =
          ReadType(rows.Integer(row, 5), static_cast<int>(rows.Integer(row, 6)), column);
      if (!rows.IsNull(row, 8)) {
        column.scratch_type =
            (column.scratch_type.empty() ? column.native_type : column.scratch_type) +
            rows.Text(row, 8);
      }
      if (!rows.IsNull(row, 7) && column.type.IsNumber())
        ReadSequence(column.name, rows.Text(row, 7));
      relation_.table.columns.push_back(std::move(column));
    }
  }

  /// Follows a domain down to its base type, and an array to its elements.
  Wire ReadType(int64_t oid, int modifier, TargetColumn& column) {
    while (oid >= kFirstUserOid || column.native_type.ends_with("[]") ||
           column.scratch_type.ends_with("[]")) {
      const Result& type = TypeFacts(oid);
      if (type.Integer(0, 5) != 0) {
        TargetColumn element;
        ReadType(type.Integer(0, 5), modifier, element);
        column.element = std::make_shared<TargetColumn>(std::move(element));
      }
      if (type.Text(0, 0) != "d")
        return DescribeType(oid, modifier, type.Text(0, 0) == "e", column);
      oid = type.Integer(0, 1);
      modifier = std::max(modifier, static_cast<int>(type.Integer(0, 2)));
      column.has_default |= type.Flag(0, 3);
      column.scratch_type = type.Text(0, 4);
    }
    return DescribeType(oid, modifier, false, column);
  }

  const Result& TypeFacts(int64_t oid) {
    if (const auto known = types_.find(oid); known != types_.end()) return known->second;
    return types_
        .emplace(oid, connection_.Query(ReplaceAll(kTypeQuery, "{0}", std::to_string(oid))))
        .first->second;
  }

  void ReadSequence(const std::string& column, const std::string& sequence) {
    const Result rights = connection_.Query(
        fmt::format("SELECT has_sequence_privilege({0}, 'UPDATE') AND has_sequence_privilege({0}, "
                    "'SELECT') AND has_column_privilege({1}, {2}, 'SELECT')",
                    Literal(sequence), oid_, Literal(column)));
    relation_.sequences.push_back({column, sequence, rights.Flag(0, 0)});
  }

  void ReadConstraints(const Result& rows) {
    for (int row = 0; row < rows.rows(); ++row) {
      if (rows.Flag(row, 1)) relation_.table.primary_key.push_back(rows.Text(row, 3));
      if (rows.Integer(row, 2) == 1)
        relation_.constrained_columns[rows.Text(row, 0)] = rows.Text(row, 3);
    }
  }

  void ReadTriggersAndReferences() {
    const std::vector<Result> results = connection_.Run(Sql(kFamily) + Sql(kTriggersQuery) + ";" +
                                                        Sql(kFamily) + Sql(kReferencesQuery));
    if (results[0].Flag(0, 0)) LeaveNullsToServer();
    if (results[0].Flag(0, 1)) relation_.truncate_obstacle = "it has DELETE triggers";

    const Result& rows = results[1];
    std::vector<Reference>& references = relation_.table.references;
    for (int row = 0; row < rows.rows(); ++row) {
      if (row == 0 || rows.Text(row, 0) != rows.Text(row - 1, 0)) {
        references.push_back({.from_table = rows.Text(row, 1),
                              .cascades = rows.Flag(row, 4),
                              .is_own = rows.Flag(row, 5)});
      }
      references.back().columns.push_back(rows.Text(row, 2));
      references.back().referenced_columns.push_back(rows.Text(row, 3));
    }
    if (relation_.table.IsReferencedByOthers())
      relation_.truncate_obstacle = "other tables refer to it";
  }

  /// A trigger, or the table behind a view, may fill in any column.
  void LeaveNullsToServer() {
    for (TargetColumn& column : relation_.table.columns) column.nullable = true;
  }

  void ReadTruncateRights() {
    const Result rights = connection_.Query(Sql(kTruncateQuery));
    if (!rights.Flag(0, 0)) relation_.truncate_obstacle = "the user may not truncate it";
    if (rights.Flag(0, 1)) relation_.truncate_obstacle = "a publication leaves truncates out";
  }

  void ReadDependents() {
    const Result rows = connection_.Query(Sql(kDependentsQuery));
    for (int row = 0; row < rows.rows(); ++row)
      relation_.table.dependents.push_back(rows.Text(row, 0));
  }

  Connection& connection_;
  std::string oid_;
  std::map<int64_t, Result> types_;
  Relation relation_;
};

}  // namespace

std::vector<Routine> DescribeRoutines(Connection& connection, const TableName& name) {
  const Result found =
      connection.Query(fmt::format(kRoutinesQuery, Literal(name.name), Literal(name.schema)));
  std::vector<Routine> routines;
  for (int row = 0; row < found.rows() && found.Text(row, 3) == found.Text(0, 3); ++row) {
    if (found.Flag(row, 2)) throw NotOnlyInputs(name);
    routines.push_back(
        {found.Text(row, 1), Describer(connection, "").DescribeParameters(found.Text(row, 0))});
  }
  return routines;
}

Relation DescribeRelation(Connection& connection, const std::string& prelude,
                          const std::string& sql_name, Mode mode) {
  return Describer(connection, sql_name).Describe(prelude, mode);
}

}  // namespace wharf::postgres
