#pragma once

// What is known about each `_id`, as lines that sort by it and then in the order in which they
// count.

#include <functional>

#include "base/line_sorter.h"
#include "types/batch.h"

namespace wharf::maprdb {

struct Event {
  /// Of one id, they come in this order.
  enum class Kind : uint8_t {
    kStored,  ///< The table has it.
    kKept,    ///< The source has it, if only in a rejected row.
    kRow,
  };

  Kind kind = Kind::kRow;
  bool deletes = false;
  RowId row = 0;
  /// Of a row's document in the spool; under --verify, the hash of a document.
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// For each row, bytes that sort as its value does.
Column SortableBytes(const Column& values);

class EventSorter {
 public:
  explicit EventSorter(size_t memory) : sorter_(memory) {}

  /// Rows of one id sort by `order`, from `SortableBytes`, and then by their row ids.
  void Add(std::string_view id, const Event& event, std::string_view order = "");
  /// Gives every event in order, and says which is the last of its id. Call it once, last.
  void Drain(const std::function<void(std::string_view id, const Event&, bool is_last)>& take);

 private:
  LineSorter sorter_;
  std::string line_;
};

}  // namespace wharf::maprdb
