#include "engine/mapping.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "types/names.h"

namespace wharf {
namespace {

using Role = MappedColumn::Role;

Error NoSuchColumn(std::string_view option, const std::string& name, const NameIndex& columns) {
  return Error(Code::kNotFound, "--{} names the column {}, which is not among those exported",
               option, Quoted(name))
      .Hint("the columns are " + QuotedList(columns.names()));
}

/// Headerless text has no names to choose from, so a list of as many new ones names its columns.
bool NamesHeaderlessColumns(const Source& source, const ExportRequest& request,
                            const NameIndex& names) {
  return !source.HasNames() && request.columns.size() == source.schema().size() &&
         std::ranges::none_of(request.columns,
                              [&](const auto& name) { return names.Find(name).has_value(); });
}

/// Whether `--columns` gives each column a new name, as opposed to choosing among them.
bool NamesEachColumn(const Source& source, const ExportRequest& request, const NameIndex& names) {
  const auto is_own = [&](const std::string& name) { return names.Find(name).has_value(); };
  const bool chooses = source.HasNames() || std::ranges::any_of(request.columns, is_own);
  if (request.columns.empty() || (chooses && !request.by_position)) return false;
  if (request.columns.size() == source.schema().size()) return true;
  throw Error(Code::kSchemaMismatch, "--columns names {}, but the source has {}",
              Counted(request.columns.size(), "column"), source.schema().size())
      .Hint(request.by_position ? "name one of the target for each of the source"
                                : "name each one, or choose among " + QuotedList(names.names()));
}

void Rename(std::vector<MappedColumn>& columns, const NameIndex& old_names,
            const ExportRequest& request) {
  for (const auto& [old_name, new_name] : request.renames) {
    const std::optional<size_t> index = old_names.Find(old_name);
    if (!index) throw NoSuchColumn("rename", old_name, old_names);
    columns[*index].name = new_name;
  }
  NameIndex taken;
  for (const MappedColumn& column : columns) {
    if (taken.FindExactly(column.name)) {
      throw Error(Code::kUsage, "two columns would be named {}", Quoted(column.name));
    }
    taken.Add(column.name);
  }
}

/// The source column that an option names, before or after any renaming.
size_t FindInSource(std::string_view option, const std::string& name, const NameIndex& source_names,
                    const ExportRequest& request) {
  std::optional<size_t> index = source_names.Find(name);
  const auto renamed = std::ranges::find(request.renames, name, &ColumnSetting::value);
  if (!index && renamed != request.renames.end()) index = source_names.Find(renamed->column);
  if (index) return *index;
  throw Error(Code::kNotFound, "--{} names {}, which the source does not have", option,
              Quoted(name))
      .Hint("its columns are " + QuotedList(source_names.names()));
}

/// Gives the column that an option names a role, and takes it in for that if it is not exported.
void AssignRoles(const NameIndex& source_names, const ExportRequest& request,
                 std::vector<MappedColumn>& columns) {
  const auto named = [&](std::string_view option, const std::string& name,
                         Role otherwise) -> MappedColumn& {
    if (const auto exported = NameIndex(columns).Find(name)) return columns[*exported];
    const size_t index = FindInSource(option, name, source_names, request);
    const auto found = std::ranges::find(columns, index, &MappedColumn::source_index);
    return found != columns.end() ? *found
                                  : columns.emplace_back(MappedColumn{
                                        .source_index = index, .name = name, .role = otherwise});
  };
  if (!request.order_by.empty()) named("order-by", request.order_by, Role::kOrder).orders = true;
  if (request.delete_flag.empty()) return;
  MappedColumn& flag = named("delete-flag", request.delete_flag, Role::kDeleteFlag);
  if (flag.orders) throw Error(Code::kUsage, "--order-by and --delete-flag must differ");
  flag.role = Role::kDeleteFlag;
}

void PutStoredFirst(std::vector<MappedColumn>& columns) {
  std::ranges::stable_sort(columns, {}, &MappedColumn::role);
  if (columns.empty() || columns.front().role != Role::kValue)
    throw Error(Code::kSchemaMismatch, "no column is left to export");
}

/// For each column, the index of its match in `table`, or one past that.
std::vector<size_t> FindMatches(const Mapping& mapping, const std::vector<TargetColumn>& table,
                                const NameIndex& table_names) {
  const NameIndex own_names(mapping.columns);
  std::vector<size_t> matches;
  size_t position = 0;
  for (const MappedColumn& column : mapping.columns) {
    while (position < table.size() && table[position].generated) ++position;
    const size_t index =
        mapping.by_position ? position++ : table_names.Find(column.name).value_or(table.size());
    // An exact match goes before one that ignores case.
    const bool is_taken = !mapping.by_position && index < table.size() &&
                          table[index].name != column.name &&
                          own_names.FindExactly(table[index].name);
    matches.push_back(column.role != Role::kValue || is_taken ? table.size() : index);
  }
  return matches;
}

void TakePrimaryKey(const ExistingTarget& target, const std::string& target_name,
                    std::vector<MappedColumn>& columns) {
  if (target.primary_key.empty()) {
    throw Error(Code::kUsage, "{} has no primary key to match rows by", target_name)
        .Hint("name the columns with --key");
  }
  for (const std::string& name : target.primary_key) {
    const auto column = std::ranges::find_if(
        columns, [&](const MappedColumn& c) { return c.existing && c.existing->name == name; });
    if (column == columns.end()) {
      throw Error(Code::kSchemaMismatch, "the source lacks {}, which is in the primary key of {}",
                  Quoted(name), target_name)
          .Hint("name other columns with --key");
    }
    column->is_key = true;
  }
}

void RequireOneForEach(const std::vector<TargetColumn>& table, size_t columns,
                       const std::string& table_name) {
  const size_t wanted = std::ranges::count(table, false, &TargetColumn::generated);
  if (wanted == columns) return;
  throw Error(Code::kSchemaMismatch, "the source has {}, but {} takes {}",
              Counted(columns, "column"), table_name, wanted)
      .Hint("check the delimiter, or name the columns to fill with --columns");
}

/// With `all`, a default or NULL will not do for a column.
void RequireFilled(const std::vector<TargetColumn>& table, const std::vector<bool>& filled,
                   bool all, const std::string& table_name) {
  std::vector<std::string> missing;
  for (size_t i = 0; i < table.size(); ++i) {
    const TargetColumn& column = table[i];
    if (!filled[i] && (all || (!column.nullable && !column.has_default)) && !column.generated)
      missing.push_back(column.name);
  }
  if (missing.empty()) return;
  throw Error(Code::kSchemaMismatch, "{} needs a value for {}, which the source does not have",
              table_name, QuotedList(missing))
      .Hint("if the source calls it something else, pass --rename OLD=NEW");
}

}  // namespace

Mapping Mapping::Select(const Source& source, const ExportRequest& request) {
  const Schema& schema = source.schema();
  const NameIndex source_names(schema);
  const bool named_by_user = NamesEachColumn(source, request, source_names);
  Mapping mapping = {.by_position = (!source.HasNames() || request.by_position) && !named_by_user &&
                                    request.renames.empty()};
  std::vector<MappedColumn>& columns = mapping.columns;
  if (request.columns.empty() || named_by_user) {
    for (size_t i = 0; i < schema.size(); ++i)
      columns.push_back({i, named_by_user ? request.columns[i] : schema[i].name});
  } else {
    for (const std::string& name : request.columns) {
      const size_t index = FindInSource("columns", name, source_names, request);
      columns.push_back({index, schema[index].name});
    }
  }

  NameIndex old_names(columns);
  Rename(columns, old_names, request);
  AssignRoles(source_names, request, columns);
  for (size_t i = old_names.names().size(); i < columns.size(); ++i) old_names.Add(columns[i].name);
  const NameIndex new_names(columns);
  const auto named = [&](std::string_view option, const std::string& name) -> MappedColumn& {
    std::optional<size_t> index = old_names.Find(name);
    if (!index) index = new_names.Find(name);
    if (!index) throw NoSuchColumn(option, name, old_names);
    return columns[*index];
  };
  const bool filters = !request.where.empty() || request.HasTimeRange();
  for (const auto& [name, type] : request.types) {
    const bool is_only_tested =
        filters && !old_names.Find(name) && !new_names.Find(name) && source_names.Find(name);
    if (!is_only_tested) named("type", name).declared = ParseFieldType(type);
  }
  for (const std::string& name : request.required) named("required", name).required = true;
  for (const std::string& name : request.key) {
    MappedColumn& column = named("key", name);
    if (column.role != Role::kValue) throw NoSuchColumn("key", name, old_names);
    column.is_key = true;
    column.key_position = &name - request.key.data();
  }
  if (new_names.Find(request.error_column)) {
    throw Error(Code::kUsage, "--error-column names {}, which the source fills",
                Quoted(request.error_column));
  }
  PutStoredFirst(columns);
  return mapping;
}

std::vector<MappedColumn> Mapping::Available(const Source& source, const ExportRequest& request) {
  const bool named_by_user = NamesHeaderlessColumns(source, request, NameIndex(source.schema()));
  std::vector<MappedColumn> columns;
  columns.reserve(source.schema().size());
  for (size_t i = 0; i < source.schema().size(); ++i)
    columns.push_back({i, named_by_user ? request.columns[i] : source.schema()[i].name});
  NameIndex names(columns);
  for (const auto& [old_name, new_name] : request.renames) {
    const std::optional<size_t> index = names.Find(old_name);
    if (!index || names.Find(new_name)) continue;
    columns.push_back({columns[*index].source_index, new_name});
    names.Add(new_name);
  }
  // Its `--type` goes by the names of the target.
  if (request.by_position && source.HasNames()) return columns;
  for (const auto& [name, type] : request.types) {
    const std::optional<size_t> index = names.Find(name);
    for (MappedColumn& column : columns) {
      if (index && column.source_index == columns[*index].source_index)
        column.declared = ParseFieldType(type);
    }
  }
  return columns;
}

void Mapping::MatchTo(const ExistingTarget& target, const std::string& target_name,
                      const ExportRequest& request) {
  const std::vector<TargetColumn>& table = target.columns;
  const NameIndex table_names(table);
  std::vector<bool> filled(table.size());
  std::vector<std::string> extra;
  if (const auto index = table_names.Find(request.error_column)) {
    error_column = table[*index];
    filled[*index] = true;
  } else if (!request.error_column.empty() && !request.add_columns) {
    throw Error(Code::kSchemaMismatch, "{} has no column {}", target_name,
                Quoted(request.error_column))
        .Hint("pass --add-columns");
  }

  const bool fills_all = request.all_columns && request.columns.empty();
  if (fills_all && by_position)
    RequireOneForEach(table, columns.size() + (error_column ? 1 : 0), target_name);
  const std::vector<size_t> matches = FindMatches(*this, table, table_names);
  std::vector<MappedColumn> kept;
  for (size_t i = 0; i < columns.size(); ++i) {
    MappedColumn& column = columns[i];
    const size_t index = matches[i];
    const bool is_lacking = index >= table.size();
    if (!is_lacking && !table[index].generated) {
      if (filled[index]) {
        throw Error(Code::kAmbiguous, "two columns of the source match {} of {}",
                    Quoted(table[index].name), target_name)
            .Hint("choose one with --columns");
      }
      filled[index] = true;
      column.existing = table[index];
    } else if (column.is_key) {
      extra.push_back(column.name);
    } else if (column.role == Role::kValue && !(is_lacking && request.add_columns)) {
      if (!column.orders && !request.ignore_extra_columns) extra.push_back(column.name);
      if (!column.orders) continue;
      column.role = Role::kOrder;
    }
    kept.push_back(column);
  }
  if (kept.empty() && extra.empty()) extra.push_back(columns.front().name);
  if (!extra.empty()) {
    throw Error(Code::kSchemaMismatch, "{} has no column that takes {}", target_name,
                QuotedList(extra))
        .Hint(fmt::format(
            "its columns are {}; use --rename, --columns, --add-columns or --ignore-extra-columns",
            QuotedList(table_names.names())));
  }
  columns = std::move(kept);
  PutStoredFirst(columns);
  // An update leaves the other columns as they are, so there only a new row can lack a value.
  if (fills_all || !request.MatchesByKey()) RequireFilled(table, filled, fills_all, target_name);
  if (request.MatchesByKey() && request.key.empty()) TakePrimaryKey(target, target_name, columns);
}

}  // namespace wharf
