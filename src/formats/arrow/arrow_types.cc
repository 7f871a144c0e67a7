#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "formats/arrow/from_arrow.h"
#include "formats/damage.h"

namespace wharf {
namespace {

using arrow::Type;

constexpr int kMostScale = 1000;

int ScaleOf(arrow::TimeUnit::type unit) { return 3 * static_cast<int>(unit); }

FieldType TypeAtDepth(const arrow::DataType& type, bool binary_as_string, int depth) {
  const auto nested = [&](Kind kind, const arrow::FieldVector& members) {
    if (depth == kMaxNesting) ThrowNestedTooDeep();
    FieldType result = FieldType::Of(kind);
    for (const auto& member : members) {
      result.children.push_back(
          {member->name(), TypeAtDepth(*member->type(), binary_as_string, depth + 1)});
    }
    return result;
  };
  const Type::type id = type.id();
  if (arrow::is_integer(id))
    return FieldType::Integer(type.bit_width(), arrow::is_unsigned_integer(id));
  if (arrow::is_floating(id)) return FieldType::Float(std::max(type.bit_width(), 32));
  if (arrow::is_decimal(id)) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    if (std::abs(int64_t{decimal.scale()}) > kMostScale)
      throw Damage("a decimal's scale is absurd");
    return FieldType::Decimal(decimal.precision(), decimal.scale());
  }
  switch (id) {
    case Type::NA:
      return {};
    case Type::BOOL:
      return FieldType::Of(Kind::kBoolean);
    case Type::DURATION:
      // In seconds, so that files with different units agree.
      return FieldType::Decimal(19, ScaleOf(static_cast<const arrow::DurationType&>(type).unit()));
    case Type::INTERVAL_MONTHS:
    case Type::INTERVAL_DAY_TIME:
    case Type::INTERVAL_MONTH_DAY_NANO:
      return FieldType::Of(Kind::kString);
    case Type::SPARSE_UNION:
    case Type::DENSE_UNION:
      nested(Kind::kStruct, type.fields());  // Throws for a branch that cannot be read.
      return FieldType::Of(Kind::kJson);
    case Type::RUN_END_ENCODED:
      return TypeAtDepth(*type.field(1)->type(), binary_as_string, depth);
    case Type::DATE32:
    case Type::DATE64:
      return FieldType::Of(Kind::kDate);
    case Type::TIME32:
    case Type::TIME64:
      return FieldType::Clock(Kind::kTime,
                              ScaleOf(static_cast<const arrow::TimeType&>(type).unit()));
    case Type::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      return FieldType::Clock(timestamp.timezone().empty() ? Kind::kTimestamp : Kind::kInstant,
                              ScaleOf(timestamp.unit()));
    }
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return FieldType::Of(Kind::kString);
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return FieldType::Of(binary_as_string ? Kind::kString : Kind::kBinary);
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST:
      return nested(Kind::kList, type.fields());
    case Type::STRUCT:
      return nested(Kind::kStruct, type.fields());
    case Type::MAP:
      return nested(Kind::kMap, type.field(0)->type()->fields());
    case Type::DICTIONARY:
      return TypeAtDepth(*static_cast<const arrow::DictionaryType&>(type).value_type(),
                         binary_as_string, depth);
    case Type::EXTENSION: {
      const auto& extension = static_cast<const arrow::ExtensionType&>(type);
      if (extension.extension_name() == "arrow.uuid") return FieldType::Of(Kind::kUuid);
      if (extension.extension_name() == "arrow.json") return FieldType::Of(Kind::kJson);
      return TypeAtDepth(*extension.storage_type(), binary_as_string, depth);
    }
    default:
      throw Error(Code::kSchemaMismatch, "has the type {}, which cannot be read", type.ToString());
  }
}

}  // namespace

FieldType FromArrowType(const arrow::DataType& type, bool binary_as_string) {
  return TypeAtDepth(type, binary_as_string, 0);
}

}  // namespace wharf
