#pragma once

#include "base/file.h"
#include "connectors/maprdb/events.h"
#include "connectors/maprdb/gateway.h"

namespace wharf::maprdb {

/// The puts and deletes of one load. No two have one `_id`.
class Sender {
 public:
  /// `spool` holds the documents. It may use `memory` twice over.
  Sender(Gateway& gateway, const File& spool, size_t memory, bool verifies);

  /// They are sent in the order of their `rank`.
  void Add(int64_t rank, std::string_view id, const Event& event);
  void Send();
  /// Follows `Send`. Throws `Code::kMismatch` unless the table has what was sent.
  void Verify();

  uint64_t total() const { return total_; }
  uint64_t acknowledged() const { return acknowledged_; }
  /// The gateway has refused a request, of which it may have stored a part.
  bool is_refused() const { return is_refused_; }

 private:
  void Put(std::string_view id, const Event& event);
  void Flush();

  Gateway& gateway_;
  const File& spool_;
  LineSorter steps_;
  std::optional<EventSorter> sent_;
  std::string body_;
  uint64_t held_ = 0;
  uint64_t total_ = 0;
  uint64_t acknowledged_ = 0;
  bool is_refused_ = false;
};

}  // namespace wharf::maprdb
