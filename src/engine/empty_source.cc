#include "engine/empty_source.h"

#include <algorithm>

#include "engine/source_view.h"
#include "types/mapped_scan.h"
#include "types/names.h"

namespace wharf {
namespace {

class EmptySource : public SourceView {
 public:
  EmptySource(std::unique_ptr<Source> empty, Schema schema)
      : SourceView(*empty), empty_(std::move(empty)), schema_(std::move(schema)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& /*options*/) const override {
    return EmptyScan();
  }

 private:
  std::unique_ptr<Source> empty_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<Source> WithTargetsColumns(std::unique_ptr<Source> empty, Sink& sink,
                                           const ExportRequest& request) {
  const std::optional<ExistingTarget> target = sink.Open(empty->BaseName());
  if (!target)
    throw Error(Code::kInvalidData,
                "the source is empty, so nothing shows which columns {} should have", sink.Name());
  std::vector<std::string> names = request.columns;
  for (const TargetColumn& column : target->columns) {
    if (!request.columns.empty() || column.generated || column.name == request.error_column)
      continue;
    const auto renamed = std::ranges::find(request.renames, column.name, &ColumnSetting::value);
    names.push_back(renamed == request.renames.end() ? column.name : renamed->column);
  }
  names.append_range(
      std::array{request.track, request.order_by, request.delete_flag, request.time_column});

  Schema schema;
  NameIndex taken;
  for (const std::string& name : names) {
    if (name.empty() || taken.Find(name)) continue;
    taken.Add(name);
    schema.push_back({name, FieldType::Of(Kind::kUntyped)});
  }
  return std::make_unique<EmptySource>(std::move(empty), std::move(schema));
}

}  // namespace wharf
