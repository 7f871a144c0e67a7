#pragma once

// The text of Oracle's statements, and the meaning of its errors.

#include <chrono>

#include "connectors/odbc/fault.h"
#include "connectors/sql/database.h"

namespace wharf::odbc::oracle {

constexpr std::string_view kSecondsFormat = "YYYY-MM-DD HH24:MI:SS";

/// A name that SQL could give without quotes in upper case, as Oracle would store it; any other as
/// it is.
std::string FoldName(const std::string& name);

/// As the methods of `Database`.
std::string ScratchName(std::string_view name);
std::string CreateScratch(const ScratchTable& table);
std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                       std::string_view b);
std::string UpdateFrom(const std::string& table, const std::string& scratch,
                       std::span<const std::string> columns, const std::string& condition);

std::string LockTable(const std::string& table, bool keeps_writers_out,
                      std::chrono::milliseconds timeout);

/// An expression for the text of a value that depends on no session setting; empty if it needs
/// none.
std::string AsExactText(const std::string& sql_name, std::string_view type_name);

/// Oracle's driver gives most errors the one SQLSTATE HY000, so they are told by their ORA numbers.
Fault FaultOf(const Diagnostic& diagnostic);

}  // namespace wharf::odbc::oracle
