#include "jobs/open_decimals.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/registry/locations.h"
#include "engine/export.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

struct Digits {
  size_t whole = 0;
  size_t fraction = 0;
  bool are_all_finite = true;

  void Add(std::string_view number) {
    if (number.starts_with('-')) number.remove_prefix(1);
    const size_t point = std::min(number.find('.'), number.size());
    are_all_finite &= !number.empty() && IsDigit(number.front());
    whole = std::max(whole, point);
    fraction = std::max(fraction, number.size() - std::min(point + 1, number.size()));
  }

  /// With room for the larger values of later runs. Empty if there is none.
  std::string Type() const {
    constexpr size_t kUsualWhole = 20;
    constexpr size_t kMost = kMaxDecimalDigits;
    if (!are_all_finite || whole + fraction > kMost) return "";
    return fmt::format("decimal({},{})", std::min(std::max(whole, kUsualWhole) + fraction, kMost),
                       fraction);
  }
};

Digits DigitsOf(const Source& source, size_t index) {
  ScanOptions options = {std::vector<bool>(source.schema().size())};
  options.wanted[index] = true;
  Digits digits;
  ForEachBatch(*source.OpenScan(options), [&](const Batch& batch) {
    const Column& numbers = batch.columns[index];
    for (size_t row = 0; row < numbers.size; ++row) {
      if (!numbers.IsNull(row)) digits.Add(numbers.Text(row));
    }
    return true;
  });
  return digits;
}

}  // namespace

StoredPart WithTypedDecimals(const StoredPart& part, const Plan& plan, const std::string& file) {
  Connectors connectors = AllConnectors();
  connectors.open_source = [&](const ExportRequest& /*same*/) {
    return OpenParts({&part, 1}, {}, "the sheet");
  };
  ExportRequest request = {.target = FileLocation(file)};
  std::vector<size_t> too_long;
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    const ColumnPlan& column = plan.columns[i];
    if (column.field_type.kind != Kind::kBigDecimal || column.target.type.kind != Kind::kString)
      continue;
    const std::string type = DigitsOf(*connectors.open_source(request), i).Type();
    type.empty() ? too_long.push_back(i) : request.types.push_back({column.target.name, type});
  }
  StoredPart typed = part;
  if (!request.types.empty()) {
    Progress unseen;
    if (const Report report = RunExport(request, connectors, unseen); report.error)
      throw Error(*report.error);
    std::filesystem::remove(part.file);
    typed = DescribePart(file);
  }
  for (const size_t index : too_long) typed.columns[index]["exact_type"] = "big_decimal";
  return typed;
}

}  // namespace wharf
