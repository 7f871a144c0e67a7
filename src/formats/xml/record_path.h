#pragma once

#include <string>
#include <vector>

#include "formats/xml/xml_parser.h"

namespace wharf::xml {

/// Follows the elements outside the records, and tells which are records.
class RecordPath {
 public:
  /// Empty for the root's children, and "." for the root. A path that does not start with one
  /// slash may start at any depth.
  explicit RecordPath(const std::string& path);

  /// Whether the element is a record. If not, `Leave` must follow at its end.
  bool Enter(const Name& name);
  void Leave() { open_.pop_back(); }
  size_t depth() const { return open_.size(); }

  /// Throws if a path was given and no element was on it.
  void RequireFound(const std::string& source) const;

 private:
  struct Element {
    std::string local;
    std::string prefix;
  };

  bool IsAtRecord() const;

  std::string given_;
  std::vector<std::string> steps_;
  bool is_anchored_;
  std::vector<Element> open_;
  /// Some of the paths that the file has.
  std::vector<std::string> seen_;
  bool is_found_ = false;
};

}  // namespace wharf::xml
