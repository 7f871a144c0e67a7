#pragma once

// What the requests and replies of Qubole's API have in common.

#include "catalog/json.h"

namespace wharf::qubole {

/// The parameters `page` and `per_page` of a list.
class Paging {
 public:
  static constexpr int64_t kLargest = 100;

  explicit Paging(const Json& parameters, int64_t usual_size = kLargest);

  /// Ends a query. It gives one row more than a page has, if there is one.
  std::string Sql() const {
    return fmt::format(" LIMIT {} OFFSET {}", size_ + 1, (page_ - 1) * size_);
  }
  /// The reply, for the rows of such a query.
  Json Page(const char* key, std::vector<Json> items) const;

 private:
  int64_t page_;
  int64_t size_;
};

/// The items of a list, or of a text with commas.
std::vector<std::string> ItemsOf(const Json& object, const std::string& field);

/// Without the members that are null, which clients send for what is not set.
Json WithoutNulls(const Json& object);

}  // namespace wharf::qubole
