#pragma once

#include <string>

#include "formats/records/record_stream.h"
#include "types/json_members.h"

namespace wharf::records {

/// Sorts the records of a block into members, some rows at a time.
class RecordParser {
 public:
  RecordParser(RecordBlock block, std::string source);

  /// Parses up to about `most_rows` into `batch`, but for its columns. Stops if `most_members` is
  /// passed. Requires `!IsDone()`.
  JsonMembers Parse(size_t most_rows, size_t most_members, Batch& batch);
  bool IsDone() const { return has_started_ && next_ == block_->records.size(); }

  /// A column without rows that owns the text that the members point into.
  Column Text(const FieldType& type) const;

 private:
  void ParseRecord(const RecordBlock::Record& record, JsonMembers& members, Batch& batch);
  bool ReadRow(JsonMembers& members, uint32_t row, bool is_object);
  MalformedRecord Describe(const RecordBlock::Record& record, const char* begin, bool is_read,
                           bool is_object) const;
  void RefuseLongFields(const JsonMembers& members, const RecordBlock::Record& record) const;

  std::shared_ptr<RecordBlock> block_;
  std::string source_;
  JsonCursor cursor_{kMaxNesting};
  size_t next_ = 0;
  size_t next_malformed_ = 0;
  bool has_started_ = false;
};

/// Why `cursor` failed in `text`, which begins at `start`.
Error JsonFault(const JsonCursor& cursor, std::string_view text, Place start);

Error TooDeep(Place place);
Error TooLong(Place place);
Error CutOff(Place place);

}  // namespace wharf::records
