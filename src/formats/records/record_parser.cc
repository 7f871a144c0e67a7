#include "formats/records/record_parser.h"

#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "formats/text/text_stream.h"

namespace wharf::records {

RecordParser::RecordParser(RecordBlock block, std::string source)
    : block_(std::make_shared<RecordBlock>(std::move(block))), source_(std::move(source)) {}

JsonMembers RecordParser::Parse(size_t most_rows, size_t most_members, Batch& batch) {
  batch.source = source_;
  if (!std::exchange(has_started_, true)) {
    batch.blank_rows = block_->blank_rows;
    batch.source_bytes = block_->source_bytes;
  }
  const std::vector<RecordBlock::Record>& records = block_->records;
  const size_t expected_rows = std::min(most_rows, records.size() - next_);
  JsonMembers members(block_->text.data(), most_members);
  batch.lines.reserve(expected_rows);
  while (next_ < records.size() && batch.rows < most_rows && !members.IsOverfull()) {
    ParseRecord(records[next_++], members, batch);
    if (batch.rows == 1) members.Reserve(expected_rows);
  }

  std::vector<MalformedRecord>& malformed = block_->malformed;
  while (next_malformed_ < malformed.size() &&
         (IsDone() || malformed[next_malformed_].line < records[next_].line))
    batch.malformed.push_back(std::move(malformed[next_malformed_++]));
  return members;
}

Column RecordParser::Text(const FieldType& type) const {
  Column text(type, 0);
  text.values = block_->text.data();
  text.owners.push_back(block_);
  text.owned_bytes = block_->text.capacity();
  return text;
}

bool RecordParser::ReadRow(JsonMembers& members, uint32_t row, bool is_object) {
  if (is_object && !block_->has_bare_values) return members.AddObject<false>(cursor_, row);
  JsonToken value;
  if (!cursor_.ReadValue(value)) return false;
  if (block_->has_bare_values) members.AddMember("value", value, row);
  return true;
}

void RecordParser::ParseRecord(const RecordBlock::Record& record, JsonMembers& members,
                               Batch& batch) {
  cursor_.Start(block_->text.view().substr(record.begin, record.end - record.begin));
  // Files that were joined without a line break between them have two objects on a line.
  do {
    const char* const begin = cursor_.at();
    const bool is_object = cursor_.Peek() == '{' || block_->has_bare_values;
    bool is_read = ReadRow(members, batch.rows, is_object);
    if (members.IsOverfull()) return;
    if (is_read) cursor_.Skip(',');
    is_read = is_read && (cursor_.AtEnd() || (is_object && cursor_.Peek() == '{'));
    if (!is_read || !is_object || cursor_.oddities().repeated_key ||
        cursor_.oddities().has_half_character) [[unlikely]] {
      batch.malformed.push_back(Describe(record, begin, is_read, is_object));
      members.Remove(batch.rows);
      if (!is_read) return;
      cursor_.Start({cursor_.at(), block_->text.data() + record.end});
      continue;
    }
    if (record.end - record.begin > kMaxFieldBytes) [[unlikely]]
      RefuseLongFields(members, record);
    batch.lines.push_back(record.line);
    ++batch.rows;
  } while (!cursor_.AtEnd());
}

MalformedRecord RecordParser::Describe(const RecordBlock::Record& record, const char* begin,
                                       bool is_read, bool is_object) const {
  const std::string_view rest(begin, block_->text.data() + record.end);
  MalformedRecord malformed = {.line = record.line,
                               .text = std::string(begin, is_read ? cursor_.at() : rest.end())};
  if (!is_read) {
    const bool stops_short = cursor_.at() == rest.end();
    const Error fault = JsonFault(cursor_, rest, {source_, record.line});
    if (!block_->has_lines || fault.code() == Code::kLimit ||
        (stops_short && record.end == block_->text.size()))
      throw Error(fault);
    malformed.reason = stops_short ? "is not valid JSON: the line ends too soon" : fault.cause();
  } else if (!is_object) {
    malformed.reason = "is not a JSON object";
  } else if (const std::optional<std::string>& key = cursor_.oddities().repeated_key) {
    malformed.reason = fmt::format("has the key {} twice in one object", Quoted(*key));
    malformed.hint = "remove one, or put both values in an array";
  } else {
    malformed.reason = "has a \\u escape for half of a character, without the other half";
  }
  return malformed;
}

void RecordParser::RefuseLongFields(const JsonMembers& members,
                                    const RecordBlock::Record& record) const {
  for (const auto& [name, values] : members.members()) {
    if (values.cells().empty() ||
        values.cells().back().end - values.cells().back().begin <= kMaxFieldBytes)
      continue;
    throw Error(Code::kLimit, "the field is longer than the limit of 256 MiB")
        .At({.source = source_, .line = record.line, .column = name})
        .Hint("if it holds the rows, name it with --record-path");
  }
}

Error JsonFault(const JsonCursor& cursor, std::string_view text, Place start) {
  constexpr size_t kShown = 24;
  const size_t offset = cursor.at() - text.data();
  start.line += std::ranges::count(text.substr(0, offset), '\n');
  if (cursor.oddities().is_too_deep) return TooDeep(std::move(start));
  if (offset == text.size()) return CutOff(std::move(start));
  std::string_view shown = text.substr(offset, kShown);
  shown = shown.substr(0, simdutf::trim_partial_utf8(shown.data(), shown.size()));
  RequireUtf8(shown, '\n', start);
  return Error(Code::kInvalidData, "is not valid JSON at {}", Quoted(shown))
      .At(std::move(start))
      .Hint("look for a missing or extra comma, quote or bracket");
}

Error TooDeep(Place place) {
  return Error(Code::kLimit, "is nested deeper than the limit of {} levels", kMaxNesting)
      .At(std::move(place));
}

Error TooLong(Place place) {
  return Error(Code::kLimit,
               "the record is longer than the limit of 512 MiB, with 256 MiB for a field")
      .At(std::move(place))
      .Hint("if the rows are inside it, name their place with --record-path");
}

Error CutOff(Place place) {
  return Error(Code::kInvalidData, "the file is cut off: it ends in the middle of a value")
      .At(std::move(place))
      .Hint("get a complete copy");
}

}  // namespace wharf::records
