#include "engine/mapping.h"

#include <algorithm>

#include "base/strings.h"
#include "types/names.h"

namespace wharf {
namespace {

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

void RequireFilled(const std::vector<TargetColumn>& table, const std::vector<bool>& filled,
                   const std::string& table_name) {
  std::vector<std::string> missing;
  for (size_t i = 0; i < table.size(); ++i) {
    const TargetColumn& column = table[i];
    if (!filled[i] && !column.nullable && !column.has_default && !column.generated)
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
  const bool named_by_user = NamesHeaderlessColumns(source, request, source_names);
  Mapping mapping = {.by_position =
                         !source.HasNames() && !named_by_user && request.renames.empty()};
  std::vector<MappedColumn>& columns = mapping.columns;
  if (request.columns.empty() || named_by_user) {
    for (size_t i = 0; i < schema.size(); ++i)
      columns.push_back({i, named_by_user ? request.columns[i] : schema[i].name});
  } else {
    for (const std::string& name : request.columns) {
      std::optional<size_t> index = source_names.Find(name);
      const auto renamed = std::ranges::find(request.renames, name, &ColumnSetting::value);
      if (!index && renamed != request.renames.end()) index = source_names.Find(renamed->column);
      if (!index) {
        throw Error(Code::kNotFound, "--columns names {}, which the source does not have",
                    Quoted(name))
            .Hint("its columns are " + QuotedList(source_names.names()));
      }
      columns.push_back({*index, schema[*index].name});
    }
  }

  const NameIndex old_names(columns);
  Rename(columns, old_names, request);
  const NameIndex new_names(columns);
  const auto named = [&](std::string_view option, const std::string& name) -> MappedColumn& {
    std::optional<size_t> index = old_names.Find(name);
    if (!index) index = new_names.Find(name);
    if (!index) throw NoSuchColumn(option, name, old_names);
    return columns[*index];
  };
  for (const auto& [name, type] : request.types)
    named("type", name).declared = ParseFieldType(type);
  for (const std::string& name : request.required) named("required", name).required = true;
  return mapping;
}

void Mapping::MatchTo(const std::vector<TargetColumn>& table, const std::string& table_name,
                      bool ignore_extra) {
  const NameIndex table_names(table);
  const NameIndex own_names(columns);
  std::vector<bool> filled(table.size());
  std::vector<std::string> extra;
  size_t position = 0;
  for (MappedColumn& column : columns) {
    while (position < table.size() && table[position].generated) ++position;
    size_t index = by_position ? position++ : table_names.Find(column.name).value_or(table.size());
    // An exact match goes before one that ignores case.
    if (!by_position && index < table.size() && table[index].name != column.name &&
        own_names.FindExactly(table[index].name)) {
      index = table.size();
    }
    if (index >= table.size() || table[index].generated) {
      extra.push_back(column.name);
      continue;
    }
    if (filled[index]) {
      throw Error(Code::kAmbiguous, "two columns of the source match {} of {}",
                  Quoted(table[index].name), table_name)
          .Hint("choose one with --columns");
    }
    filled[index] = true;
    column.existing = table[index];
  }
  if (!extra.empty() && (!ignore_extra || extra.size() == columns.size())) {
    throw Error(Code::kSchemaMismatch, "{} has no column that takes {}", table_name,
                QuotedList(extra))
        .Hint(fmt::format("its columns are {}; use --rename, --columns or --ignore-extra-columns",
                          QuotedList(table_names.names())));
  }
  std::erase_if(columns, [](const MappedColumn& column) { return !column.existing; });
  RequireFilled(table, filled, table_name);
}

}  // namespace wharf
