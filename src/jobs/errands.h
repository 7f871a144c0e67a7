#pragma once

// What reads data for a user who waits. The server has another process do each, so that none can
// take it down. An order is a JSON object, whose members are the parameters of the REST call.

#include "engine/inspect.h"
#include "jobs/runs.h"

namespace wharf {

/// A page of a stored sheet: `object`, `sheet`, `run`, `offset`, `limit`.
Inspection ReadRows(Catalog& catalog, const Caller& caller, const Json& order);
/// The first rows of a sheet, as made now from a sample of its sources: `sheet`, `limit`, and
/// either `object`, or the `definition` of a workbook at `path`.
Inspection Preview(Catalog& catalog, const Caller& caller, const Json& order);
/// The report of a dry run: of the job `object`, or of the `definition` of one at `path`.
Ending RehearseJob(Catalog& catalog, const Caller& caller, const Json& order);
/// For the same, and `limit`: as `items`, the values of its first rows that do not fit the target.
Json CheckMapping(Catalog& catalog, const Caller& caller, const Json& order);
/// Signs in to a connection, and changes nothing: `object`. Throws what goes wrong.
void TestConnection(Catalog& catalog, const Caller& caller, const Json& order);
/// The names of a connection's tables: `object`.
Json ListTables(Catalog& catalog, const Caller& caller, const Json& order);

}  // namespace wharf
