#include "connectors/hive/value_checks.h"

#include <simdutf.h>

#include <algorithm>
#include <map>

#include "connectors/files/partition_names.h"
#include "types/calendar.h"
#include "types/convert.h"

namespace wharf::hive {
namespace {

constexpr Problem kNullKey{"has a map with a NULL key", ""};
constexpr Problem kReadsAsNull{"would be NULL as the value of a partition",
                               "partition by another column, or pass --on-invalid null"};
constexpr Problem kJulianDay{
    "is before 15 October 1582, and Hive would read another day from an Avro table",
    "use a table of another format"};
constexpr Problem kSkippedDay{"is one of the ten days that October 1582 does not have for Hive",
                              "use a Parquet table"};
constexpr Problem kLastSecondOf1969{
    "is within the last second of 1969, which Hive cannot read from an ORC table",
    "use a table of another format"};

const Problem* ProblemOf(Moment time, std::string_view format) {
  constexpr int64_t kSkippedDays = 10;
  const int64_t day = FloorDivide(time.seconds, kSecondsPerDay);
  if (day < kFirstGregorianDay && format == "avro") return &kJulianDay;
  if (day < kFirstGregorianDay && day >= kFirstGregorianDay - kSkippedDays && format != "parquet")
    return &kSkippedDay;
  return time.seconds == -1 && time.nanos >= 1'000'000 && format == "orc" ? &kLastSecondOf1969
                                                                          : nullptr;
}

}  // namespace

bool Admits(const ColumnType& column, const FieldType& from) {
  static const std::map<std::string_view, std::vector<std::string_view>> kAdmitted = {
      {"STRING", {"string", "varchar", "double", "decimal"}},
      {"BOOLEAN", {"boolean"}},
      {"FLOAT", {"double", "float", "decimal", "string", "varchar"}},
      {"INTEGER",
       {"bigint", "tinyint", "smallint", "int", "float", "double", "decimal", "string", "varchar"}},
      {"DATE", {"date", "timestamp", "string", "varchar"}},
      {"BIG_DECIMAL", {"decimal", "string", "varchar"}},
      {"BIG_INTEGER", {"string", "varchar", "bigint"}},
      {"BINARY", {"binary", "string", "varchar"}}};
  if (from.kind == Kind::kNull || from.kind == Kind::kUntyped) return true;
  if (from.kind == Kind::kJson && !column.children.empty()) return true;
  if (from.Family() == "BIG_INTEGER" && column.name == "decimal")
    return column.sizes == std::vector{kMaxDecimalDigits, 0};
  if (!from.IsNested()) {
    const auto admitted = kAdmitted.find(from.Family());
    return std::ranges::contains(
        (admitted == kAdmitted.end() ? kAdmitted.find("STRING") : admitted)->second, column.name);
  }
  // Not every struct or map has a type in Hive, so they may go as JSON.
  if (column.name == "string" || column.name == "varchar") return from.kind != Kind::kList;
  if (column.Field(0).kind != from.kind) return false;
  for (size_t i = 0; i < from.children.size(); ++i) {
    const auto child =
        from.kind == Kind::kStruct
            ? std::ranges::find(column.children, from.children[i].name, &ColumnType::member)
            : column.children.begin() + static_cast<ptrdiff_t>(i);
    if (child == column.children.end() || !Admits(*child, from.children[i].type)) return false;
  }
  return true;
}

void CheckLength(const Column& texts, size_t characters, Findings& findings) {
  CheckEach(texts, findings, [&](size_t row) {
    const std::string_view text = texts.Text(row);
    return text.size() > characters && simdutf::count_utf8(text.data(), text.size()) > characters
               ? &kTooLong
               : nullptr;
  });
}

void CheckValues(const Column& values, const ColumnType& type, std::string_view format,
                 Findings& findings) {
  const Kind kind = values.type.kind;
  if (kind == Kind::kString && !type.sizes.empty())
    CheckLength(values, type.sizes.front(), findings);
  if (kind == Kind::kDate) {
    CheckEach(values, findings, [&, days = values.Values<int32_t>()](size_t row) {
      return days[row] >= 0 ? nullptr : ProblemOf({days[row] * kSecondsPerDay, 0}, format);
    });
  }
  if (kind == Kind::kTimestamp) {
    CheckEach(values, findings, [&, times = values.Values<Moment>()](size_t row) {
      return times[row].seconds >= 0 ? nullptr : ProblemOf(times[row], format);
    });
  }
  for (size_t i = 0; i < values.children.size(); ++i) {
    const Column& child = values.children[i];
    Findings of_child;
    CheckValues(child, type.children[i], format, of_child);
    for (size_t row = 0; kind == Kind::kMap && i == 0 && row < child.size; ++row) {
      if (child.IsNull(row)) of_child.Add(row, kNullKey);
    }
    BlameParents(values, of_child, findings);
  }
}

void CheckPartitionValues(const Column& values, Findings& findings) {
  if (!values.type.IsStoredAsText()) return;
  CheckEach(values, findings, [&](size_t row) {
    return values.Length(row) == 0 || values.Text(row).contains(kNullPartition) ? &kReadsAsNull
                                                                                : nullptr;
  });
}

}  // namespace wharf::hive
