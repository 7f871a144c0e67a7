#pragma once

// SQL for PostgreSQL that holds whether it is sent through libpq or through ODBC.

#include "connectors/postgres/catalog.h"
#include "connectors/sql/database.h"
#include "engine/request.h"
#include "types/mark.h"

namespace wharf::postgres {

/// Lists `Table::dependents`. {0} is the table's OID.
constexpr std::string_view kDependentsQuery = R"(
SELECT 'the view ' || ev_class::regclass FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
WHERE classid = 'pg_rewrite'::regclass AND refobjid = {0} AND ev_class <> {0}
UNION SELECT 'the table ' || CASE inhparent WHEN {0} THEN inhrelid ELSE inhparent END::regclass
FROM pg_inherits WHERE {0} IN (inhparent, inhrelid))";

/// As the methods of `Database`.
std::string IndexScratch(const std::string& name, std::span<const std::string> columns);
std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                       std::string_view b);

/// Has `recipe` move the sequences of the `loaded` columns past their values, or note that it may
/// not.
void AdvanceSequences(std::span<const Sequence> sequences, std::span<const std::string> loaded,
                      Recipe& recipe);

/// Makes a new transaction read from one snapshot, with the same rows in the same order each time.
std::string ReadingSettings(const ExportRequest& request);
std::string MarkLiteral(const Mark& mark, Axis axis);

/// Waits for other transactions that have locked the name, whether or not a table has it.
std::string AdvisoryLock(const TableName& name);
/// Gives a row if the table of exactly this name exists, even if it was created during a wait.
std::string TableQuery(const TableName& name);
/// A condition for the last pages of a table, where its newest rows usually are.
std::string InLastPages(const std::string& table);

}  // namespace wharf::postgres
