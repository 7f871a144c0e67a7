#include "connectors/odbc/oracle_sql.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "connectors/odbc/names.h"
#include "connectors/odbc/oracle_types.h"

namespace wharf::odbc::oracle {
namespace {

/// Broken constraints, a value that is too large or no number, and a row that has no partition.
constexpr std::array kRowErrors = {1,    1400, 1402, 1407, 1426, 1438,  1461,
                                   1722, 2091, 2290, 2291, 2292, 12899, 14400};
/// Lock timeouts, a deadlock, a table that another run created first, and a failure to serialize.
constexpr std::array kPassingErrors = {54, 60, 955, 4021, 8177, 30006};
/// A session that was ended, a server that is starting or stopping, and faults of the network.
constexpr std::array kLostErrors = {28,   1012, 1033,  1034,  1089,  1092, 3113,
                                    3114, 3135, 12170, 12537, 12541, 12571};
/// The numbers that triggers raise.
constexpr int kFirstUserError = 20'000;
constexpr int kLastUserError = 20'999;

/// 1 if the two differ, else 0. To DECODE, two NULLs are equal.
std::string ValuesDiffer(const TargetColumn& column, const std::string& a, const std::string& b) {
  if (IsLargeObject(column.native_type)) {
    return fmt::format(
        "CASE WHEN {0} IS NULL AND {1} IS NULL THEN 0 WHEN DBMS_LOB.COMPARE({0}, {1}) = 0 THEN 0 "
        "ELSE 1 END",
        a, b);
  }
  // A collation may take different texts for equal; a hash is of the bytes.
  if (column.native_type.contains("CHAR")) {
    return fmt::format("DECODE(STANDARD_HASH({}, 'SHA256'), STANDARD_HASH({}, 'SHA256'), 0, 1)", a,
                       b);
  }
  return fmt::format("DECODE({}, {}, 0, 1)", a, b);
}

}  // namespace

std::string FoldName(const std::string& name) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '_' || c == '$' || c == '#';
  };
  return !name.empty() && IsLetter(name.front()) && std::ranges::all_of(name, is_plain)
             ? UpperAscii(name)
             : name;
}

std::string ScratchName(std::string_view name) { return "ORA$PTT" + UpperAscii(std::string(name)); }

/// Creating it commits, but it then outlasts the other definitions of a load, which commit too.
std::string CreateScratch(const ScratchTable& table) {
  return fmt::format("CREATE PRIVATE TEMPORARY TABLE {} ({}) ON COMMIT PRESERVE DEFINITION",
                     table.name, ScratchDefinitions(table.columns));
}

std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                       std::string_view b) {
  std::vector<std::string> tests;
  for (const TargetColumn& column : columns) {
    const std::string name = SqlName(column.name);
    tests.push_back(ValuesDiffer(column, std::string(a) + name, std::string(b) + name) + " = 1");
  }
  return "(" + Join(tests, " OR ") + ")";
}

/// MERGE cannot set a column that its ON names, so the rows are paired beforehand and met by ROWID.
std::string UpdateFrom(const std::string& table, const std::string& scratch,
                       std::span<const std::string> columns, const std::string& condition) {
  std::vector<std::string> assignments;
  for (const std::string& name : columns)
    assignments.push_back(fmt::format("u.{0} = m.{0}", SqlName(name)));
  return fmt::format(
      R"(MERGE INTO {0} u USING (SELECT t.ROWID AS "_wharf_rowid", {1} FROM {0} t, {2} s WHERE {3}) m )"
      R"(ON (u.ROWID = m."_wharf_rowid") WHEN MATCHED THEN UPDATE SET {4})",
      table, SqlNames(columns, "s."), scratch, condition, Join(assignments, ", "));
}

std::string LockTable(const std::string& table, bool keeps_writers_out,
                      std::chrono::milliseconds timeout) {
  return fmt::format(
      "LOCK TABLE {} IN {} MODE{}", table, keeps_writers_out ? "EXCLUSIVE" : "ROW EXCLUSIVE",
      timeout.count() == 0
          ? ""
          : fmt::format(" WAIT {}", std::chrono::ceil<std::chrono::seconds>(timeout).count()));
}

std::string AsExactText(const std::string& sql_name, std::string_view type_name) {
  if (type_name == "DATE") return fmt::format("TO_CHAR({}, '{}')", sql_name, kSecondsFormat);
  if (type_name.starts_with("BINARY_")) return fmt::format("TO_CHAR({})", sql_name);
  if (!type_name.starts_with("TIMESTAMP")) return "";
  if (!type_name.ends_with("ZONE"))
    return fmt::format("TO_CHAR({}, '{}.FF9')", sql_name, kSecondsFormat);
  return fmt::format(R"(TO_CHAR(SYS_EXTRACT_UTC({}), '{}.FF9"Z"'))", sql_name, kSecondsFormat);
}

Fault FaultOf(const Diagnostic& diagnostic) {
  const int number = diagnostic.native;
  if (std::ranges::contains(kLostErrors, number)) return Fault::kLost;
  if (std::ranges::contains(kPassingErrors, number)) return Fault::kPassing;
  if (std::ranges::contains(kRowErrors, number) ||
      (number >= kFirstUserError && number <= kLastUserError))
    return Fault::kRow;
  return StandardFault(diagnostic);
}

}  // namespace wharf::odbc::oracle
