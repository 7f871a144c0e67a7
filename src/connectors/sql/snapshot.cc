#include "connectors/sql/snapshot.h"

#include "base/strings.h"
#include "types/names.h"

namespace wharf {

std::string Snapshot::Compare(const SourceColumn& column, std::string_view comparison,
                              const Mark& mark, Axis axis) const {
  // An instant goes without its offset, to a session that is in UTC.
  const std::string value = axis == Axis::kNumber
                                ? MarkText(mark, axis)
                                : fmt::format("TIMESTAMP '{}'", MarkText(mark, Axis::kLocalTime));
  return fmt::format("{} {} {}", Quote(column.field.name), comparison, value);
}

std::string Snapshot::Statement(const Reading& reading, const std::string& condition) const {
  std::vector<std::string> selected;
  for (const size_t index : reading.columns) {
    const SourceColumn& column = reading.selection.columns[index];
    selected.push_back(column.expression.empty() ? Quote(column.field.name) : column.expression);
  }
  return fmt::format("SELECT {} FROM {}{}{}", Join(selected, ", "), reading.selection.from,
                     condition.empty() ? "" : " WHERE ", condition);
}

std::string Subquery(const std::string& query) {
  // On a line of its own, in case it ends with a comment.
  return fmt::format("({}\n)", query);
}

void MakeNamesUnique(Selection& selection) {
  Schema schema;
  for (const SourceColumn& column : selection.columns) schema.push_back(column.field);
  MakeNamesUnique(schema, "the query");
  for (size_t i = 0; i < schema.size(); ++i) selection.columns[i].field = schema[i];
}

}  // namespace wharf
