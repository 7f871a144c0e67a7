#include "connectors/sql/state_table.h"

#include <algorithm>

#include "base/random_id.h"
#include "types/convert.h"

namespace wharf {

std::string StateTable::Literal(std::string_view text) const {
  return database_.Constant(Column::Repeated(FieldType::Of(Kind::kString), text, 1));
}

void StateTable::Create() {
  const auto column = [](std::string name, std::string type) {
    return TargetColumn{.name = std::move(name), .native_type = std::move(type), .nullable = false};
  };
  const LoadSpec spec = {
      .columns = {column("name", "VARCHAR(250)"), column("part", "INTEGER"),
                  column("fence", "VARCHAR(16)"), column("body", database_.LongTextType().type)},
      .key = {"name", "part"}};
  try {
    database_.Execute(database_.Definition(database_.SqlNameOf(name_), spec));
  } catch (const Error& error) {
    if (error.code() != Code::kDatabase) throw;
    // Another run may have been quicker.
    if (!database_.DefinitionsCommit() || !database_.HasTable(name_))
      throw Error(error).Hint(
          "positions need a table of their own; --state-table names another place for it");
  }
}

bool StateTable::CreateEarly() {
  if (!database_.DefinitionsCommit() || database_.HasTable(name_)) return false;
  Create();
  return true;
}

std::map<std::string, StateTable::Stored> StateTable::Read(const std::string& condition) {
  std::map<std::string, Stored> found;
  database_.Read(
      fmt::format(R"(SELECT "name", "fence", "body" FROM {} WHERE {} ORDER BY "name", "part")",
                  database_.SqlNameOf(name_), condition),
      [&](auto row) {
        Stored& stored = found[std::string(row[0].value_or(""))];
        if (stored.parts++ == 0) stored.fence = row[1].value_or("");
        stored.text += row[2].value_or("");
      });
  return found;
}

std::optional<std::string> StateTable::Claim(const std::string& position) {
  position_ = position;
  database_.LockName({name_.schema, name_.name + " " + position});
  database_.Look([&] {
    exists_ = database_.HasTable(name_);
    if (exists_) claimed_ = Read(R"("name" = )" + Literal(position))[position];
  });
  return claimed_.parts == 0 ? std::nullopt : std::optional(claimed_.text);
}

void StateTable::Insert(size_t part, const std::string& fence, std::string_view text) {
  try {
    database_.Execute(
        fmt::format(R"(INSERT INTO {} ("name", "part", "fence", "body") VALUES ({}, {}, '{}', {}))",
                    database_.SqlNameOf(name_), Literal(position_), part, fence, Literal(text)));
  } catch (const RowRefused& refused) {
    // Only a server that could not lock the name lets another first run get this far.
    throw Error(Code::kUnavailable,
                "the position cannot be saved, as when another run has just done so: {}",
                refused.refusal().reason);
  }
}

void StateTable::Save(const std::string& text) {
  if (!exists_) {
    database_.LockName(name_);
    if (!database_.HasTable(name_)) Create();
  }
  const std::string table = database_.SqlNameOf(name_);
  const std::string own = fmt::format(R"("name" = {} AND "part" = )", Literal(position_));
  const std::string fence = RandomId();
  const size_t length = database_.LongTextType().length;
  const std::string_view first = std::string_view(text).substr(0, length);
  if (claimed_.parts == 0) {
    Insert(0, fence, first);
  } else if (database_.Execute(fmt::format(
                 R"(UPDATE {} SET "fence" = '{}', "body" = {} WHERE {}0 AND "fence" = {})", table,
                 fence, Literal(first), own, Literal(claimed_.fence))) == 0) {
    throw PositionMoved();
  }
  // One by one, since a range would lock the gaps between the positions of other exports.
  for (size_t part = 1; part < claimed_.parts; ++part)
    database_.Execute(fmt::format("DELETE FROM {} WHERE {}{}", table, own, part));
  for (size_t part = 1; part * length < text.size(); ++part)
    Insert(part, fence, std::string_view(text).substr(part * length, length));
}

void StateTable::Delete(const std::string& position) {
  database_.Execute(fmt::format(R"(DELETE FROM {} WHERE "name" = {})", database_.SqlNameOf(name_),
                                Literal(position)));
}

void StateTable::Void(const std::function<bool(const std::string&)>& is_void) {
  if (!database_.HasTable(name_)) return;
  std::map<std::string, Stored> positions;
  database_.Savepoint(SavepointStep::kSet);
  try {
    positions = Read("1 = 1");
  } catch (const Error& error) {
    // The table may be another user's, which must not stand in the way of this load.
    if (error.code() != Code::kDatabase) throw;
    database_.Savepoint(SavepointStep::kUndo);
  }
  for (const auto& [position, stored] : positions) {
    if (is_void(stored.text)) Delete(position);
  }
}

std::map<std::string, std::string> StateTable::List() {
  std::map<std::string, std::string> texts;
  const auto read = [&] {
    for (auto& [position, stored] : Read("1 = 1")) texts[position] = std::move(stored.text);
  };
  // After `Claim`, the transaction is that of a load.
  if (exists_) {
    database_.Look(read);
  } else if (database_.OpenTable(name_)) {
    read();
  }
  return texts;
}

void StateTable::Forget(std::span<const std::string> positions) {
  for (const std::string& position : positions) Delete(position);
  database_.Commit();
}

namespace {

uint64_t CountWhere(Database& database, const Table& table, const std::string& condition,
                    uint64_t most) {
  const std::string limit = most == UINT64_MAX ? "" : database.FirstRows(most);
  const uint64_t rows =
      database
          .ReadIntegers(fmt::format("SELECT COUNT(*) FROM (SELECT 1 AS one FROM {} WHERE {}{}) r",
                                    table.sql_name, condition, limit))
          .at(0);
  return std::min(rows, most);
}

/// Nothing if no row can be among those of the census.
std::optional<std::string> ConditionOf(const Database& database, const Table& table,
                                       const Census& census, const TimeZone& zone) {
  const auto column = std::ranges::find(table.columns, census.column, &TargetColumn::name);
  if (column == table.columns.end()) return std::nullopt;
  Column least = ValueAt(census.least, census.axis);
  // A column without a type of its own, or one of text, holds the value as it came.
  Findings misfit;
  if (column->type.IsDate() && least.type.IsDate())
    least = Convert(least, column->type, {.round = true, .time_zone = zone}, misfit);
  if (!misfit.invalid.empty()) return std::nullopt;
  return database.Condition({*column, Limit::Test::kAtLeast, least});
}

/// Of the rows for which the condition holds, those that are quick to find; none if none are.
uint64_t CountNewest(Database& database, const Table& table, const std::string& condition,
                     uint64_t most) {
  const std::string newest = table.is_indirect ? "" : database.NewestRows(table.sql_name);
  return newest.empty() ? 0 : CountWhere(database, table, condition + " AND " + newest, most);
}

}  // namespace

uint64_t CountRows(Database& database, const Table& table, const Census& census,
                   const TimeZone& zone) {
  if (census.column.empty()) return CountWhere(database, table, "1 = 1", census.rows);
  const std::optional<std::string> condition = ConditionOf(database, table, census, zone);
  if (!condition) return 0;
  if (CountNewest(database, table, *condition, census.rows) == census.rows) return census.rows;
  return CountWhere(database, table, *condition, census.rows);
}

bool EndsWithRows(Database& database, const Table& table, const Census& census,
                  const TimeZone& zone) {
  const std::optional<std::string> condition = ConditionOf(database, table, census, zone);
  return condition && CountNewest(database, table, *condition, census.rows + 1) == census.rows;
}

}  // namespace wharf
