#include "connectors/mysql/refusals.h"

#include <mysqld_error.h>

#include <algorithm>
#include <array>

namespace wharf::mysql {
namespace {

// Only MySQL's headers name these.
constexpr unsigned kCheckViolated = 3819;
constexpr unsigned kParameterOutsideCharset = 3988;

/// Faults of a row whose SQLSTATE does not say so.
constexpr auto kRowFaults = std::to_array<unsigned>(
    {WARN_DATA_TRUNCATED, ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, ER_INVALID_CHARACTER_STRING,
     ER_VIEW_CHECK_FAILED, ER_NO_PARTITION_FOR_GIVEN_VALUE, ER_TOO_BIG_ROWSIZE, ER_SIGNAL_EXCEPTION,
     kCheckViolated, kParameterOutsideCharset});

bool IsFaultOfRow(const ServerError& error) {
  if (error.number() == ER_NON_UNIQ_ERROR) return false;
  return error.state().starts_with("22") || error.state().starts_with("23") ||
         std::ranges::contains(kRowFaults, error.number());
}

}  // namespace

Refusals::Refusals(std::span<const TargetColumn> columns,
                   const std::map<std::string, std::string>& constrained_columns) {
  for (const TargetColumn& column : columns) {
    for (const std::string& clue :
         {fmt::format("olumn '{}'", column.name), fmt::format(".`{}` at row", column.name)})
      clues_.emplace_back(clue, column.name);
  }
  for (const auto& [key, column] : constrained_columns) {
    for (const std::string& clue : {fmt::format("for key '{}'", key), fmt::format(".{}'", key),
                                    fmt::format("CONSTRAINT {} FOREIGN", SqlName(key)),
                                    fmt::format("CONSTRAINT `{}` FOREIGN", key)})
      clues_.emplace_back(clue, column);
  }
}

uint64_t Refusals::CheckErrors(const std::function<uint64_t()>& statement) const {
  try {
    return statement();
  } catch (const ServerError& error) {
    if (IsFaultOfRow(error)) throw Refuse(error.text());
    throw;
  }
}

uint64_t Refusals::Check(Connection& connection, const std::function<uint64_t()>& statement) const {
  const uint64_t rows = CheckErrors(statement);
  if (const std::string warning = connection.Warning(); !warning.empty()) throw Refuse(warning);
  return rows;
}

RowRefused Refusals::Refuse(const std::string& message) const {
  // The last clue counts, since a message quotes the value first.
  Refusal refusal = {message};
  size_t latest = 0;
  for (const auto& [clue, column] : clues_) {
    const size_t at = message.rfind(clue);
    if (at == std::string::npos || at < latest) continue;
    latest = at;
    refusal.column = column;
  }
  return {refusal, std::nullopt};
}

}  // namespace wharf::mysql
