#include "formats/orc/file_tail.h"

#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "formats/damage.h"
#include "formats/orc/protobuf.h"

namespace wharf::orc {
namespace {

FieldType DecimalType(const Message& type) {
  const uint64_t precision = type.Number(TypeField::kPrecision);
  const uint64_t scale = type.Number(TypeField::kScale);
  // Hive 0.11 gave each value a scale of its own.
  if (precision == 0) return FieldType::FreeDecimal();
  if (precision > kMaxDecimalDigits || scale > precision)
    throw Damage("a decimal has too many digits");
  return FieldType::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

FieldType LevelType(TypeKind kind, const Message& type, bool binary_as_string) {
  switch (kind) {
    case TypeKind::kBoolean:
      return FieldType::Of(Kind::kBoolean);
    case TypeKind::kByte:
    case TypeKind::kShort:
    case TypeKind::kInt:
    case TypeKind::kLong:
      return FieldType::Integer(4 << std::to_underlying(kind));
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      return FieldType::Float(kind == TypeKind::kFloat ? 32 : 64);
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return FieldType::Of(Kind::kString);
    case TypeKind::kTimestamp:
      return {.kind = Kind::kTimestamp, .scale = 6, .free_scale = true};
    case TypeKind::kInstant:
      return FieldType::Clock(Kind::kInstant, 9);
    case TypeKind::kDate:
      return FieldType::Of(Kind::kDate);
    case TypeKind::kDecimal:
      return DecimalType(type);
    case TypeKind::kList:
      return FieldType::Of(Kind::kList);
    case TypeKind::kMap:
      return FieldType::Of(Kind::kMap);
    case TypeKind::kStruct:
      return FieldType::Of(Kind::kStruct);
    case TypeKind::kUnion:
      return FieldType::Of(Kind::kJson);
    default:
      return FieldType::Of(binary_as_string ? Kind::kString : Kind::kBinary);
  }
}

/// Types are listed parents first, so `next` is the only id that a child can have.
TypeNode ReadType(std::span<const std::string_view> types, uint64_t& next, int depth,
                  bool binary_as_string) {
  if (next == types.size()) throw Damage("its types are incomplete");
  const Message type(types[next]);
  const uint64_t kind = type.Number(TypeField::kKind);
  if (kind > std::to_underlying(TypeKind::kGeography)) throw Damage("it has a type that ORC lacks");
  TypeNode node = {next++, static_cast<TypeKind>(kind)};
  node.type = LevelType(node.kind, type, binary_as_string);

  const std::vector<uint64_t> ids = type.Numbers(TypeField::kSubtypes);
  std::vector<std::string_view> names;
  if (node.kind == TypeKind::kStruct) names = type.All(TypeField::kNames);
  if (node.kind == TypeKind::kList) names = {"element"};
  if (node.kind == TypeKind::kMap) names = {"key", "value"};
  if (node.kind != TypeKind::kUnion && names.size() != ids.size())
    throw Damage("a type has the wrong number of members");
  if (!ids.empty() && depth > kMaxNesting) ThrowNestedTooDeep();
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != next) throw Damage("its types are out of order");
    node.children.push_back(ReadType(types, next, depth + 1, binary_as_string));
    if (node.kind == TypeKind::kUnion) continue;
    if (!simdutf::validate_utf8(names[i].data(), names[i].size()))
      throw Damage("a name is not UTF-8");
    node.type.children.push_back({std::string(names[i]), node.children.back().type});
  }
  return node;
}

void RefuseTransactional(const Schema& columns) {
  static constexpr auto kEventColumns = std::to_array<std::string_view>(
      {"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"});
  if (!std::ranges::equal(columns, kEventColumns, EqualsIgnoringAsciiCase, &Field::name)) return;
  throw Error(
      Code::kRefused,
      "belongs to a Hive transactional (ACID) table: it holds changes, and not the table's rows")
      .Hint("read the table through Hive, or copy it into one that is not transactional");
}

/// The last byte gives the length of the postscript, and that the length of the footer.
std::string_view PostScriptBytes(FileWindow& file) {
  const uint64_t size = file.file_size();
  const uint64_t guess = size <= 256 * kKiB ? size : 16 * kKiB;
  const std::string_view tail = file.View(size - guess, guess);
  const size_t length = static_cast<uint8_t>(tail.back());
  if (length + 1 + kMagic.size() > size) throw Damage("it does not end as ORC does");
  const std::string_view postscript = tail.substr(guess - 1 - length, length);
  // The first writers put the magic at the start only.
  if (postscript.ends_with(kMagic) ||
      (length > 0 && postscript.front() == PostScriptField::kFooterLength << 3 &&
       FileWindow(file).View(0, kMagic.size()) == kMagic)) {
    return postscript;
  }
  throw Damage("it does not end as ORC does");
}

}  // namespace

FileTail::FileTail(FileWindow& file, bool binary_as_string) {
  const std::string_view postscript_bytes = PostScriptBytes(file);
  const Message postscript(postscript_bytes);
  if (const auto version = postscript.Numbers(PostScriptField::kVersion);
      !version.empty() && version.front() != 0) {
    throw Damage("its version is neither 0.11 nor 0.12");
  }
  compression = static_cast<Compression>(
      std::min<uint64_t>(postscript.Number(PostScriptField::kCompression), UINT8_MAX));
  block_size = postscript.Find(PostScriptField::kBlockSize).value_or(256 * kKiB);
  BlockCodec codec(compression, block_size);
  const uint64_t footer_size = postscript.Number(PostScriptField::kFooterLength);
  const uint64_t footer_end = file.file_size() - 1 - postscript_bytes.size();
  const Buffer footer_bytes =
      ByteStream(file, footer_end - footer_size, footer_size, codec).Rest(kLargestFooter);
  const Message footer(footer_bytes.view());

  if (footer.Find(FooterField::kEncryption))
    throw Error(Code::kRefused, "has encrypted columns, of which only a mask could be read");
  is_from_java = footer.Number(FooterField::kWriter) == 0;
  const auto calendar = static_cast<Calendar>(footer.Number(FooterField::kCalendar));
  has_julian_dates =
      calendar == Calendar::kJulianGregorian || (calendar == Calendar::kUnknown && is_from_java);

  const std::vector<std::string_view> types = footer.All(FooterField::kTypes);
  if (types.size() > 8 * kMaxColumns) {
    throw Error(Code::kLimit, "has more than the limit of {} columns and members in all",
                FormatCount(8 * kMaxColumns));
  }
  root = ReadType(types, column_count, 0, binary_as_string);
  if (root.kind != TypeKind::kStruct) {
    // The struct around it takes an id that has no streams.
    root = {column_count++,
            TypeKind::kStruct,
            {.kind = Kind::kStruct, .children = {{"value", root.type}}},
            {root}};
  }
  RefuseTransactional(root.type.children);

  uint64_t end = 0;
  for (const std::string_view bytes : footer.All(FooterField::kStripes)) {
    const Message stripe(bytes);
    const StripeExtent& extent = stripes.emplace_back(
        stripe.Number(StripeField::kOffset),
        stripe.Number(StripeField::kIndexLength) + stripe.Number(StripeField::kDataLength),
        stripe.Number(StripeField::kFooterLength), stripe.Number(StripeField::kRows));
    if (extent.offset < end ||
        std::max({extent.offset, extent.streams_size, extent.footer_size}) > footer_end)
      throw Damage("a stripe lies outside its place");
    end = extent.offset + extent.streams_size + extent.footer_size;
    rows += extent.rows;
  }
  if (end > footer_end - footer_size) throw Damage("the file ends within a stripe");
  if (rows != footer.Find(FooterField::kRows).value_or(rows))
    throw Damage("its stripes do not have the rows that it claims");
}

}  // namespace wharf::orc
