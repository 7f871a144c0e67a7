#include "formats/avro/value_reader.h"

#include "formats/avro/decimals.h"
#include "formats/avro/json_reader.h"
#include "formats/stored_values.h"
#include "types/render.h"

namespace wharf::avro {
namespace {

int32_t ReadInt(Cursor& in) {
  const int64_t value = in.Long();
  if (!std::in_range<int32_t>(value)) [[unlikely]]
    Cursor::Fail("an int has more than 32 bits");
  return static_cast<int32_t>(value);
}

/// Nothing says that a string marked as a UUID is one, so conversion has to look.
FieldType TypeAsRead(const Node& node, const FieldType& type) {
  return node.type == Type::kString ? FieldType::Of(Kind::kString) : type;
}

}  // namespace

const Node& MapKey() {
  static const Node kKey = {Type::kString, FieldType::Of(Kind::kString)};
  return kKey;
}

ValueReader::ValueReader(const Node& node, const FieldType& type)
    : node_(node.WithoutNull()), step_(StepFor(node_, type)), out_(TypeAsRead(node_, type)) {
  if (&node_ != &node) {
    branches_ = node.children.size();
    value_branch_ = node.children[0] == &node_ ? 0 : 1;
  }
  if (step_ == Step::kJson) json_ = std::make_unique<JsonReader>(node_);
  for (size_t i = 0; i < type.children.size(); ++i) {
    const bool is_key = type.kind == Kind::kMap && i == 0;
    const Node& child = is_key ? MapKey() : *node_.children[type.kind == Kind::kMap ? 0 : i];
    children_.emplace_back(child, type.children[i].type);
    if (step_ == Step::kRecord) fixed_bytes_ += children_.back().fixed_bytes_;
  }
}

ValueReader::ValueReader(ValueReader&&) noexcept = default;
ValueReader::~ValueReader() = default;

ValueReader::Step ValueReader::StepFor(const Node& node, const FieldType& type) {
  if (type.kind == Kind::kJson) return Step::kJson;
  switch (node.type) {
    case Type::kNull:
      return Step::kNull;
    case Type::kBoolean:
      return Step::kBoolean;
    case Type::kInt:
      return type.kind == Kind::kDate ? Step::kDate : Step::kInt;
    case Type::kLong:
      return Step::kLong;
    case Type::kFloat:
      return Step::kFloat;
    case Type::kDouble:
      return Step::kDouble;
    case Type::kEnum:
      return Step::kSymbol;
    case Type::kRecord:
      return Step::kRecord;
    case Type::kArray:
    case Type::kMap:
      return Step::kCollection;
    default:
      if (type.IsNumber()) return type.kind == Kind::kDecimal ? Step::kDecimal : Step::kBigDecimal;
      return node.type == Type::kFixed && type.kind == Kind::kUuid ? Step::kUuidBytes : Step::kText;
  }
}

[[gnu::always_inline]] inline void ValueReader::ReadInline(Cursor& in) {
  if (branches_ != 0 && in.Index(branches_) != value_branch_) return AddNull();
  switch (step_) {
    case Step::kLong:
      AppendRaw(in.Long(), out_.values);
      break;
    case Step::kInt:
      AppendRaw<int64_t>(ReadInt(in), out_.values);
      break;
    case Step::kDate:
      AppendRaw(ReadInt(in), out_.values);
      break;
    case Step::kDouble:
      AppendRaw(in.Raw<double>(), out_.values);
      break;
    case Step::kFloat:
      AppendRaw<double>(in.Raw<float>(), out_.values);
      break;
    case Step::kBoolean: {
      const auto byte = in.Raw<uint8_t>();
      if (byte > 1) Cursor::Fail("a boolean is neither 0 nor 1");
      AppendRaw(byte, out_.values);
      break;
    }
    case Step::kText:
      in.Bytes(node_.type == Type::kFixed ? node_.size : in.Long(), out_.values);
      out_.EndRange(out_.values.size());
      break;
    case Step::kNull:
      return AddNull();
    default:
      return ReadRare(in);
  }
  out_.nulls.Append('\0');
}

void ValueReader::ReadRow(std::span<ValueReader> fields, Cursor& in, const ValueReader*& current) {
  for (ValueReader& field : fields) {
    current = &field;
    in.StartField();
    field.ReadInline(in);
  }
}

void ValueReader::Read(Cursor& in) { ReadInline(in); }

void ValueReader::ReadRare(Cursor& in) {
  switch (step_) {
    case Step::kSymbol: {
      const std::string& symbol = node_.names[in.Index(node_.names.size())];
      in.Spend(symbol.size());
      out_.values.Append(symbol);
      break;
    }
    case Step::kDecimal: {
      Int128 value = 0;
      if (!ReadUnscaled(ReadBytes(in), value)) out_.Reject(size(), kOutOfRange);
      AppendRaw(value, out_.values);
      break;
    }
    case Step::kBigDecimal:
      ReadBigDecimal(in);
      break;
    case Step::kUuidBytes:
      out_.values.EndAt(WriteUuid(out_.values.Room(kUuidLength), ReadBytes(in).data()));
      break;
    case Step::kRecord:
      for (ValueReader& child : children_) child.Read(in);
      break;
    case Step::kCollection:
      ReadCollection(in);
      break;
    default:
      out_.nulls.Append(static_cast<char>(!json_->Read(in)));
      return;
  }
  if (out_.type().IsStoredAsText()) out_.EndRange(out_.values.size());
  out_.nulls.Append('\0');
}

std::string_view ValueReader::ReadBytes(Cursor& in) {
  scratch_.Resize(0);
  in.Bytes(node_.type == Type::kFixed ? node_.size : in.Long(), scratch_);
  return scratch_.view();
}

void ValueReader::ReadBigDecimal(Cursor& in) {
  constexpr int64_t kMostFreeDigits = 100'000;
  std::string_view bytes = ReadBytes(in);
  const FieldType& type = out_.type();
  int64_t scale = type.scale;
  if (type.free_scale) {
    // A big-decimal wraps the bytes of its integer, and then its scale.
    const auto take_long = [&] {
      uint64_t value = 0;
      const char* end = ReadVarint(bytes.data(), value);
      if (end == nullptr || end > bytes.end()) Cursor::Fail("a big-decimal is cut off");
      bytes = {end, bytes.end()};
      return Unzigzag(value);
    };
    const auto size = static_cast<size_t>(take_long());
    const std::string_view unscaled = bytes.substr(0, size);
    bytes.remove_prefix(unscaled.size());
    scale = take_long();
    bytes = unscaled;
  }
  if (scale < -kMostFreeDigits || scale > kMostFreeDigits ||
      !AppendDecimalText(bytes, scale, type.free_scale ? kMostFreeDigits : type.precision,
                         out_.values)) {
    out_.Reject(size(), kOutOfRange);
  }
}

void ValueReader::ReadCollection(Cursor& in) {
  while (const uint64_t items = in.Items(node_)) {
    in.Spend(items * children_.back().fixed_bytes_);
    for (uint64_t item = 0; item < items; ++item) {
      for (ValueReader& child : children_) child.Read(in);
    }
  }
  out_.EndRange(children_.back().size());
}

void ValueReader::AddNull() {
  out_.nulls.Append('\1');
  switch (step_) {
    case Step::kLong:
    case Step::kInt:
    case Step::kDouble:
    case Step::kFloat:
      return AppendRaw<int64_t>(0, out_.values);
    case Step::kDate:
      return AppendRaw<int32_t>(0, out_.values);
    case Step::kBoolean:
      return AppendRaw<uint8_t>(0, out_.values);
    case Step::kDecimal:
      return AppendRaw<Int128>(0, out_.values);
    case Step::kRecord:
      for (ValueReader& child : children_) child.AddNull();
      return;
    case Step::kJson:
      return;
    default:
      out_.EndRange(out_.last_end());
  }
}

Column ValueReader::Finish(Findings& findings) {
  Column column = out_.Finish(findings);
  if (step_ == Step::kJson) return json_->Finish(column, findings);
  for (ValueReader& reader : children_) {
    Findings found;
    Column child = reader.Finish(found);
    Adopt(column, std::move(child), found, findings);
  }
  return column.type.IsClock() ? FromTicks(std::move(column)) : column;
}

}  // namespace wharf::avro
