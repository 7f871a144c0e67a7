#include "engine/tested_columns.h"

#include "base/strings.h"

namespace wharf {

TestedColumns::TestedColumns(const Source& source, const ExportRequest& request, Progress& progress)
    : source_(source),
      request_(request),
      progress_(progress),
      columns_(Mapping::Available(source, request)),
      names_(columns_) {}

std::optional<MappedColumn> TestedColumns::Find(const std::string& name) const {
  return names_.Find(name).transform([&](size_t index) { return columns_[index]; });
}

MappedColumn TestedColumns::Require(std::string_view option, const std::string& name) const {
  if (const auto column = Find(name)) return *column;
  throw Error(Code::kNotFound, "--{} names {}, which the source does not have", option,
              Quoted(name))
      .Hint("its columns are " + QuotedList(names()));
}

std::vector<ColumnPlan> TestedColumns::Plan(const std::vector<MappedColumn>& columns) const {
  const Mapping mapping = {columns};
  // A pattern for another column is the export's business.
  ExportRequest request = request_;
  request.date_patterns.clear();
  for (const std::string& setting : request_.date_patterns) {
    const size_t equals = setting.rfind('=');
    if (equals == std::string::npos) {
      request.date_patterns.push_back(setting);
    } else if (const auto column = Find(setting.substr(0, equals))) {
      request.date_patterns.push_back(source_.schema()[column->source_index].name +
                                      setting.substr(equals));
    }
  }
  const auto plan_by = [&](const Mapping& surveyed) {
    Survey survey(source_, surveyed, request);
    survey.ReadAll(Resources::For(request), progress_);
    survey.WeighTheRest(source_, Resources::For(request), progress_);
    return PlanColumns(source_, mapping, survey, nullptr, request, true);
  };
  try {
    return plan_by(mapping);
  } catch (const Error& error) {
    if (error.code() != Code::kAmbiguous) throw;
    // Other columns may show how the file spells its numbers and dates.
    return plan_by({columns_});
  }
}

}  // namespace wharf
