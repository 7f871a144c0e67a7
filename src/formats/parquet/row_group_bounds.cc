#include "formats/parquet/row_group_bounds.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/memory_pool.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/statistics.h>

#include "formats/arrow/arrow_status.h"
#include "formats/arrow/from_arrow.h"
#include "types/convert.h"

namespace wharf {
namespace {

/// Nothing for a value that is invalid, since its row must be read to be reported.
std::optional<Mark> MarkOf(const arrow::Scalar& scalar, const FieldType& type) {
  Findings findings;
  const Column stored =
      FromArrow(Unwrap(arrow::MakeArrayFromScalar(scalar, 1, arrow::system_memory_pool()))->data(),
                false, findings);
  if (AxisOf(stored.type) != AxisOf(type)) return std::nullopt;
  const Mark mark = MarksOf(Convert(stored, type, {}, findings), findings).front();
  return findings.invalid.empty() ? std::optional(mark) : std::nullopt;
}

}  // namespace

bool IsOutside(const parquet::ColumnChunkMetaData& chunk, const FieldType& type,
               const Bound& bound) {
  // The library withholds those of writers that are known to have ordered them wrongly.
  const std::shared_ptr<parquet::Statistics> statistics = chunk.statistics();
  if (AxisOf(type) != bound.axis || statistics == nullptr || !statistics->HasMinMax()) return false;
  const bool may_hold_nulls = statistics->descr()->max_definition_level() > 0 &&
                              (!statistics->HasNullCount() || statistics->null_count() > 0);
  std::shared_ptr<arrow::Scalar> least;
  std::shared_ptr<arrow::Scalar> greatest;
  if ((bound.keeps_nulls && may_hold_nulls) ||
      !parquet::arrow::StatisticsAsScalars(*statistics, &least, &greatest).ok())
    return false;
  const std::optional<Mark> lowest = MarkOf(*least, type);
  const std::optional<Mark> highest = MarkOf(*greatest, type);
  return lowest && highest && bound.Excludes(*lowest, *highest);
}

}  // namespace wharf
