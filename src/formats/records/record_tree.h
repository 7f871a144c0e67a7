#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/records/record_stream.h"

namespace wharf::records {

/// Builds one record after another out of named parts, whose names may repeat, in
/// `Notation::kLoose`.
class RecordTree {
 public:
  explicit RecordTree(const ReadOptions& options)
      : null_markers_(options.null_markers), trims_(options.trim) {}

  /// The first element is the record. Attributes come before anything else in an element.
  void Open(std::string_view name);
  void AddAttribute(std::string_view name, std::string_view value);
  void AddText(std::string_view text);
  /// The open element is NULL unless it has content.
  void MarkNil() { nodes_[open_.back()].is_nil = true; }
  void Close();

  size_t depth() const { return open_.size(); }
  /// About what the record takes as JSON.
  size_t bytes() const { return text_.size() + name_bytes_; }

  /// Adds the record, which must be closed, to `block` and forgets it.
  void MoveTo(RecordBlock& block, uint64_t line);
  void Clear();

 private:
  enum class Role : uint8_t { kElement, kAttribute, kText };

  /// Each is followed by its descendants.
  struct Node {
    Role role;
    bool is_nil = false;
    bool is_repeat = false;
    uint32_t name = 0;
    uint32_t end = 0;  ///< The index after its last descendant.
    uint32_t next_namesake = 0;
    uint32_t text_begin = 0;
    uint32_t text_end = 0;
  };
  struct Name {
    std::string text;
    std::string key;  ///< In JSON, with its colon.
    /// The last element of this name, and the number of the object that it is in.
    uint32_t last = 0;
    uint64_t object = 0;
  };
  struct Content {
    bool has_attributes = false;
    bool has_elements = false;
    bool has_words = false;
  };

  uint32_t Intern(std::string_view name);
  void AddNode(Role role, std::string_view name);
  std::string_view TextOf(const Node& node) const {
    return text_.view().substr(node.text_begin, node.text_end - node.text_begin);
  }
  /// Also links the children that have the same name.
  Content Examine(uint32_t element);

  void WriteValue(uint32_t element, Buffer& out);
  void WriteObject(uint32_t element, const Content& content, Buffer& out);
  void WriteChildren(uint32_t first, Buffer& out);
  void WriteContent(uint32_t element, const Content& content, Buffer& out);
  void WriteText(std::string_view text, Buffer& out) const;
  void WriteMarkup(uint32_t element, Buffer& out) const;

  std::vector<std::string> null_markers_;
  bool trims_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> open_;
  Buffer text_;
  size_t name_bytes_ = 0;
  bool is_in_text_ = false;
  std::vector<Name> names_;
  std::unordered_map<std::string, uint32_t> name_numbers_;
  uint64_t objects_ = 0;
};

}  // namespace wharf::records
