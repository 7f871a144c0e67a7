#include "connectors/postgres/indexes.h"

#include "base/strings.h"

namespace wharf::postgres {
namespace {

/// {0} is the table. An index stays if it has anything that its definition does not say: a comment,
/// a tablespace, statistics targets, a role in clustering or replication, or something that depends
/// on it. All stay where a trigger or a function in a constraint or default may query the table.
constexpr std::string_view kRebuildableQuery = R"(
SELECT i.indexrelid::regclass, pg_get_indexdef(i.indexrelid), quote_ident(k.conname), k.contype = 'p', quote_ident(c.relname)
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_class t ON t.oid = i.indrelid
LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.conrelid = i.indrelid AND k.contype <> 'f'
WHERE i.indrelid = {0} AND pg_has_role(t.relowner, 'USAGE') AND has_schema_privilege(t.relnamespace, 'CREATE')
  AND NOT t.relispartition AND i.indisvalid AND i.indimmediate AND NOT i.indisexclusion
  AND NOT i.indisclustered AND NOT i.indisreplident AND c.reltablespace = 0
  AND NOT (i.indisprimary AND current_setting('wal_level') = 'logical')
  AND obj_description(c.oid, 'pg_class') IS NULL AND obj_description(k.oid, 'pg_constraint') IS NULL
  AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attstattarget >= 0)
  AND NOT EXISTS (SELECT FROM pg_depend WHERE (refclassid = 'pg_class'::regclass AND refobjid = c.oid)
                     OR (refclassid = 'pg_constraint'::regclass AND refobjid = k.oid AND objid <> c.oid))
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('e', 'x'))
  AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t.oid AND NOT tgisinternal)
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.refclassid = 'pg_proc'::regclass AND (d.classid, d.objid) IN (
        SELECT 'pg_constraint'::regclass, oid FROM pg_constraint WHERE conrelid = t.oid
        UNION SELECT 'pg_attrdef'::regclass, oid FROM pg_attrdef WHERE adrelid = t.oid))
  AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')
ORDER BY c.oid)";

}  // namespace

IndexRebuild PlanIndexRebuild(Connection& connection, const std::string& table) {
  const Result rows =
      connection.Query(ReplaceAll(kRebuildableQuery, "{0}", Literal(table) + "::regclass"));
  IndexRebuild rebuild;
  if (rows.rows() > 0) rebuild.create.emplace_back("SET LOCAL default_tablespace = ''");
  for (int row = 0; row < rows.rows(); ++row) {
    rebuild.create.push_back(rows.Text(row, 1));
    if (rows.IsNull(row, 2)) {
      rebuild.drop.push_back("DROP INDEX " + rows.Text(row, 0));
      continue;
    }
    rebuild.drop.push_back(
        fmt::format("ALTER TABLE {} DROP CONSTRAINT {}", table, rows.Text(row, 2)));
    rebuild.create.push_back(
        fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {} USING INDEX {}", table, rows.Text(row, 2),
                    rows.Flag(row, 3) ? "PRIMARY KEY" : "UNIQUE", rows.Text(row, 4)));
  }
  return rebuild;
}

}  // namespace wharf::postgres
