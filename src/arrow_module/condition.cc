// The `SqlCondition` of libwharf-arrow.so, which DuckDB evaluates.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/error.h"
#include "base/random_id.h"
#include "base/strings.h"
#include "duckdb/database.h"
#include "engine/sql_condition.h"
#include "formats/arrow/to_arrow.h"

namespace wharf {
namespace {

/// DuckDB's decimals end at 38 digits. As text, longer numbers would compare wrongly, so they get
/// its widest decimal, and a value that does not fit that cannot be filtered.
FieldType Comparable(FieldType type) {
  if (type.kind == Kind::kNull) return FieldType::Of(Kind::kString);
  if (type.IsNumber() &&
      (type.precision > kMaxDecimalDigits || ArrowStorableType(type).kind == Kind::kString)) {
    constexpr int kMostPlaces = 18;
    const bool is_open = type.kind == Kind::kBigDecimal && type.precision == 0;
    return FieldType::Decimal(kMaxDecimalDigits,
                              is_open ? kMostPlaces : std::clamp<int>(type.scale, 0, kMostPlaces));
  }
  for (Field& child : type.children) child.type = Comparable(child.type);
  return type;
}

class DuckdbCondition : public SqlCondition {
 public:
  explicit DuckdbCondition(Spec spec) : spec_(std::move(spec)) {
    arrow::FieldVector fields = {arrow::field(table_, arrow::int64())};
    for (Field& column : spec_.columns) {
      column.type = ArrowStorableType(Comparable(column.type));
      fields.push_back(arrow::field(column.name, ToArrowType(column.type)));
    }
    schema_ = arrow::schema(fields);
    try {
      idle_.push_back(Open());
      idle_.back()->Query(Selection());
    } catch (const Error& error) {
      throw Error(Code::kUsage, "{}", error.cause());
    }
  }

  const Schema& columns() const override { return spec_.columns; }

  std::vector<uint32_t> Select(std::span<const Column> values, uint32_t seed) const override {
    std::unique_ptr<duckdb::Database> database = Borrow();
    database->Ingest(table_, *Numbered(values), false);
    if (LowerAscii(spec_.sql).contains("random"))
      database->Query(fmt::format("SELECT setseed({} / 4294967296)", seed));
    std::vector<uint32_t> rows;
    for (const auto& batch : database->Query(Selection())) {
      rows.append_range(std::span(batch->column_data(0)->GetValues<int64_t>(1), batch->num_rows()));
    }
    std::ranges::sort(rows);
    // Deleting the rows would not free their memory.
    database->Query(fmt::format("CREATE OR REPLACE TABLE {0} AS FROM {0} LIMIT 0", table_));
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(database));
    return rows;
  }

 private:
  /// As a WHERE clause it cannot look at other rows, of which it would see only one batch.
  std::string Selection() const {
    return fmt::format("SELECT {0} FROM {0} WHERE (\n{1}\n)", table_, spec_.sql);
  }

  std::unique_ptr<duckdb::Database> Open() const {
    auto database = std::make_unique<duckdb::Database>(spec_.time_zone, spec_.now);
    database->Ingest(table_, *arrow::RecordBatch::MakeEmpty(schema_).ValueOrDie(), true);
    return database;
  }

  std::unique_ptr<duckdb::Database> Borrow() const {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      std::unique_ptr<duckdb::Database> database = std::move(idle_.back());
      idle_.pop_back();
      return database;
    }
    return Open();
  }

  std::shared_ptr<arrow::RecordBatch> Numbered(std::span<const Column> values) const {
    Column numbers(FieldType::Integer(), values.front().size);
    std::ranges::iota(std::span(numbers.AllocateValues<int64_t>(), numbers.size), 0);
    arrow::ArrayDataVector arrays = {ToArrow(numbers, arrow::int64())};
    for (const Column& column : values)
      arrays.push_back(ToArrow(column, schema_->field(static_cast<int>(arrays.size()))->type()));
    return arrow::RecordBatch::Make(schema_, static_cast<int64_t>(numbers.size), std::move(arrays));
  }

  Spec spec_;
  /// Also the name of the column that numbers its rows.
  std::string table_ = "rows_" + RandomId();
  std::shared_ptr<arrow::Schema> schema_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<duckdb::Database>> idle_;
};

}  // namespace
}  // namespace wharf

extern "C" [[gnu::visibility("default")]] wharf::SqlCondition* WharfCompileCondition(
    const wharf::SqlCondition::Spec& spec) {
  return new wharf::DuckdbCondition(spec);
}
