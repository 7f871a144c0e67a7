#pragma once

#include <unordered_map>

#include "formats/avro/value_reader.h"

namespace wharf::avro {

/// Reads values of any shape as JSON text. It writes the punctuation as it goes and leaves a gap
/// for each scalar; those are gathered into columns, to be checked and spelled as all others are.
class JsonReader {
 public:
  explicit JsonReader(const Node& node) : node_(node) {}

  /// False for a null, which it leaves out.
  bool Read(Cursor& in);
  /// `marks` has a row that is not NULL for each value that was read.
  Column Finish(const Column& marks, Findings& findings);

 private:
  struct Gap {
    size_t offset;  ///< In `frame_`.
    size_t scalars;
  };

  void Walk(const Node& node, int depth, Cursor& in);
  void WalkRecord(const Node& record, int depth, Cursor& in);
  void WalkCollection(const Node& collection, int depth, Cursor& in);

  const Node& node_;
  Buffer frame_;
  std::vector<Gap> gaps_;
  /// For each value, the sizes of `frame_` and `gaps_` after it.
  std::vector<std::pair<size_t, size_t>> ends_;
  std::vector<std::pair<const Node*, ValueReader>> scalars_;
  std::unordered_map<const Node*, size_t> scalars_of_;
};

}  // namespace wharf::avro
