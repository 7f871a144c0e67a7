#include "engine/position.h"

#include <nlohmann/json.hpp>
#include <simdutf.h>

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace wharf {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr auto kAxisNames = std::to_array<std::string_view>({"number", "local_time", "instant"});

struct Damaged : std::exception {};

/// Little-endian hashes and unsigned LEB128 numbers, as base64.
class Packer {
 public:
  void Number(UInt128 value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  Packer& Hashes(std::span<const uint64_t> hashes) {
    Number(hashes.size());
    bytes_.append(reinterpret_cast<const char*>(hashes.data()), hashes.size_bytes());
    return *this;
  }

  std::string Text() const {
    std::string text(simdutf::base64_length_from_binary(bytes_.size()), '\0');
    simdutf::binary_to_base64(bytes_.data(), bytes_.size(), text.data());
    return text;
  }

 private:
  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(const Json& json) {
    const auto& text = json.get_ref<const std::string&>();
    bytes_.resize(text.size());
    const simdutf::result result =
        simdutf::base64_to_binary(text.data(), text.size(), bytes_.data());
    if (result.error != simdutf::SUCCESS) throw Damaged();
    bytes_.resize(result.count);
  }

  bool AtEnd() const { return at_ == bytes_.size(); }

  UInt128 Number() {
    UInt128 value = 0;
    for (int shift = 0; shift < 128 && !AtEnd(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_[at_++]);
      value |= UInt128{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw Damaged();
  }

  std::vector<uint64_t> Hashes() {
    const UInt128 count = Number();
    if (count > (bytes_.size() - at_) / sizeof(uint64_t)) throw Damaged();
    std::vector<uint64_t> hashes(count);
    at_ += bytes_.copy(reinterpret_cast<char*>(hashes.data()), count * sizeof(uint64_t), at_);
    return hashes;
  }

 private:
  std::string bytes_;
  size_t at_ = 0;
};

std::string Pack(const Window& window, Axis axis) {
  Packer packer;
  UInt128 previous = 0;
  for (const auto& [mark, hashes] : window) {
    packer.Number(mark.whole - std::exchange(previous, mark.whole));
    packer.Number(axis == Axis::kNumber ? mark.fraction : mark.AsMoment().nanos);
    packer.Hashes(hashes);
  }
  return packer.Text();
}

Window Unpack(const Json& json, Axis axis) {
  Window window;
  UInt128 whole = 0;
  for (Unpacker unpacker(json); !unpacker.AtEnd();) {
    whole += unpacker.Number();
    auto fraction = static_cast<Int128>(unpacker.Number());
    if (axis != Axis::kNumber) fraction = Mark::At({0, static_cast<int32_t>(fraction)}).fraction;
    window.emplace_hint(window.end(), Mark{static_cast<Int128>(whole), fraction},
                        unpacker.Hashes());
  }
  return window;
}

Axis AxisFrom(const Json& json) {
  const auto* const name = std::ranges::find(kAxisNames, json.get<std::string>());
  if (name == kAxisNames.end()) throw Damaged();
  return static_cast<Axis>(name - kAxisNames.begin());
}

Mark MarkFrom(const Json& json, Axis axis) {
  if (const std::optional<Mark> mark = ParseMark(json.get<std::string>(), axis)) return *mark;
  throw Damaged();
}

void ReadTracking(const Json& json, Position& position) {
  position.column = json.at("column");
  position.hashed_columns = json.at("hashed_columns");
  position.hashes_key = json.at("hashes_key");
  position.files_behind = Unpacker(json.at("files_behind")).Hashes();
  position.files_at_floor = Unpacker(json.at("files_at_floor")).Hashes();
  if (!json.contains("axis")) return;
  const Axis axis = position.axis.emplace(AxisFrom(json["axis"]));
  if (json.contains("value")) position.value = MarkFrom(json["value"], axis);
  if (json.contains("floor")) position.floor = MarkFrom(json["floor"], axis);
  position.window = Unpack(json.at("window"), axis);
}

Position Read(const Json& json) {
  const Json& witness = json.at("witness");
  Position position = {
      .table = json.at("table"),
      .source = json.at("source"),
      .saved_at = decltype(Position::saved_at)(
          std::chrono::microseconds(json.at("saved_at").get<int64_t>())),
      .witness = {.column = witness.value("column", ""), .rows = witness.at("rows")},
      .evidence = witness.value("evidence", "")};
  if (!position.witness.column.empty()) {
    position.witness.axis = AxisFrom(witness.at("axis"));
    position.witness.least = MarkFrom(witness.at("least"), position.witness.axis);
  }
  position.record = json.value("record", "");
  if (json.contains("column") || !json.contains("record")) ReadTracking(json, position);
  return position;
}

}  // namespace

std::string Position::ToText() const {
  Json json = {{"format", kFormat},
               {"table", table},
               {"source", source},
               {"saved_at", saved_at.time_since_epoch().count()},
               {"witness", {{"rows", witness.rows}}}};
  if (!witness.column.empty()) {
    json["witness"].update({{"column", witness.column},
                            {"axis", kAxisNames[std::to_underlying(witness.axis)]},
                            {"least", MarkText(witness.least, witness.axis)}});
  }
  if (!evidence.empty()) json["witness"]["evidence"] = evidence;
  if (column.empty() || !record.empty()) json["record"] = record;
  if (!column.empty()) {
    json["column"] = column;
    if (axis) json["axis"] = kAxisNames[std::to_underlying(*axis)];
    if (axis && value) json["value"] = MarkText(*value, *axis);
    if (axis && floor) json["floor"] = MarkText(*floor, *axis);
    json["hashed_columns"] = hashed_columns;
    json["hashes_key"] = hashes_key;
    json["files_behind"] = Packer().Hashes(files_behind).Text();
    json["files_at_floor"] = Packer().Hashes(files_at_floor).Text();
    if (axis) json["window"] = Pack(window, *axis);
  }
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Position Position::FromText(const std::string& text, const std::string& name) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format").get<int>() <= kFormat) return Read(json);
  } catch (const std::exception&) {
    throw Error(Code::kRefused, "the position {} is damaged", Quoted(name))
        .Hint("pass --reset, with --start-at for the first value that the target lacks");
  }
  throw Error(Code::kRefused, "the position {} was saved by a later version of Wharf", Quoted(name))
      .Hint("use that version");
}

std::optional<std::string> Position::ValueText() const {
  return axis && value ? std::optional(MarkText(*value, *axis)) : std::nullopt;
}

}  // namespace wharf
