#include "formats/records/record_tree.h"

#include <algorithm>

#include "types/json_text.h"

namespace wharf::records {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

std::string_view TrimLayout(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

void AppendAsMarkup(std::string_view text, bool is_attribute, Buffer& out) {
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || (c == '"' && is_attribute)) {
      out.Append(c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&quot;");
    } else {
      out.Append(c);
    }
  }
}

}  // namespace

uint32_t RecordTree::Intern(std::string_view name) {
  const auto [found, is_new] = name_numbers_.try_emplace(std::string(name), names_.size());
  if (is_new) {
    Buffer key;
    AppendJsonString(name, key);
    key.Append(':');
    names_.push_back({std::string(name), std::string(key.view())});
  }
  return found->second;
}

void RecordTree::AddNode(Role role, std::string_view name) {
  const auto at = static_cast<uint32_t>(text_.size());
  nodes_.push_back({.role = role,
                    .name = role == Role::kText ? 0 : Intern(name),
                    .end = static_cast<uint32_t>(nodes_.size() + 1),
                    .text_begin = at,
                    .text_end = at});
  name_bytes_ += name.size() + 4;
  is_in_text_ = role == Role::kText;
}

void RecordTree::Open(std::string_view name) {
  open_.push_back(nodes_.size());
  AddNode(Role::kElement, name);
}

void RecordTree::AddAttribute(std::string_view name, std::string_view value) {
  AddNode(Role::kAttribute, name);
  text_.Append(value);
  nodes_.back().text_end = nodes_[open_.back()].text_begin = text_.size();
}

void RecordTree::AddText(std::string_view text) {
  if (!is_in_text_) AddNode(Role::kText, "");
  text_.Append(text);
  nodes_.back().text_end = text_.size();
}

void RecordTree::Close() {
  nodes_[open_.back()].end = nodes_.size();
  nodes_[open_.back()].text_end = text_.size();
  open_.pop_back();
  is_in_text_ = false;
}

void RecordTree::MoveTo(RecordBlock& block, uint64_t line) {
  const size_t begin = block.text.size();
  WriteObject(0, Examine(0), block.text);
  block.Add(block.text.view().substr(begin), line);
  Clear();
}

void RecordTree::Clear() {
  nodes_.clear();
  open_.clear();
  text_.Resize(0);
  name_bytes_ = 0;
  if (names_.size() <= kMaxColumns) return;
  names_.clear();
  name_numbers_.clear();
}

RecordTree::Content RecordTree::Examine(uint32_t element) {
  Content content;
  const uint64_t object = ++objects_;
  for (uint32_t child = element + 1; child < nodes_[element].end; child = nodes_[child].end) {
    Node& node = nodes_[child];
    if (node.role == Role::kAttribute) {
      content.has_attributes = true;
    } else if (node.role == Role::kText) {
      content.has_words |= TextOf(node).find_first_not_of(kSpaces) != std::string_view::npos;
    } else {
      content.has_elements = true;
      Name& name = names_[node.name];
      node.is_repeat = std::exchange(name.object, object) == object;
      if (node.is_repeat) nodes_[name.last].next_namesake = child;
      name.last = child;
    }
  }
  return content;
}

void RecordTree::WriteValue(uint32_t element, Buffer& out) {
  const Content content = Examine(element);
  if (content.has_attributes || (content.has_elements && !content.has_words)) {
    WriteObject(element, content, out);
  } else {
    WriteContent(element, content, out);
  }
}

void RecordTree::WriteObject(uint32_t element, const Content& content, Buffer& out) {
  const bool is_record = element == 0;
  const uint64_t object = objects_;
  char separator = '{';
  for (uint32_t child = element + 1; child < nodes_[element].end; child = nodes_[child].end) {
    const Node& node = nodes_[child];
    // Among words, elements are markup. A record's are columns all the same.
    const bool is_member =
        node.role == Role::kElement && !node.is_repeat && (is_record || !content.has_words);
    if (node.role != Role::kAttribute && !is_member) continue;
    out.Append(std::exchange(separator, ','));
    const bool is_shadowed = !is_member && names_[node.name].object == object;
    const uint32_t name = is_shadowed ? Intern("@" + names_[node.name].text) : node.name;
    out.Append(names_[name].key);
    is_member ? WriteChildren(child, out) : WriteText(TextOf(node), out);
  }
  if (content.has_words) {
    out.Append(std::exchange(separator, ','));
    const uint32_t own = nodes_[element].name;
    const bool takes_own_name =
        is_record && !content.has_elements && std::ranges::none_of(nodes_, [&](const Node& node) {
          return node.role == Role::kAttribute && node.name == own;
        });
    const uint32_t name = takes_own_name ? own : Intern(kTextMember);
    out.Append(names_[name].key);
    WriteContent(element, content, out);
  }
  out.Append(separator == '{' ? "{}" : "}");
}

void RecordTree::WriteChildren(uint32_t first, Buffer& out) {
  if (nodes_[first].next_namesake == 0) return WriteValue(first, out);
  for (uint32_t element = first; element != 0; element = nodes_[element].next_namesake) {
    out.Append(element == first ? '[' : ',');
    WriteValue(element, out);
  }
  out.Append(']');
}

void RecordTree::WriteContent(uint32_t element, const Content& content, Buffer& out) {
  if (content.has_elements) {
    Buffer markup;
    WriteMarkup(element, markup);
    return WriteText(markup.view(), out);
  }
  const std::string_view text = TextOf(nodes_[element]);
  if (!content.has_words && nodes_[element].is_nil) return out.Append("null");
  // Tags on lines of their own, with nothing between them, hold no text.
  WriteText(!content.has_words && text.contains('\n') ? text.substr(0, 0) : text, out);
}

void RecordTree::WriteText(std::string_view text, Buffer& out) const {
  if (trims_) text = TrimLayout(text);
  std::ranges::contains(null_markers_, text) ? out.Append("null")
                                             : AppendPaddedJsonString(text, out);
}

void RecordTree::WriteMarkup(uint32_t element, Buffer& out) const {
  for (uint32_t child = element + 1; child < nodes_[element].end; child = nodes_[child].end) {
    const Node& node = nodes_[child];
    if (node.role == Role::kText) AppendAsMarkup(TextOf(node), false, out);
    if (node.role != Role::kElement) continue;
    const std::string& name = names_[node.name].text;
    out.Append("<" + name);
    uint32_t inner = child + 1;
    for (; inner < node.end && nodes_[inner].role == Role::kAttribute; ++inner) {
      out.Append(" " + names_[nodes_[inner].name].text + "=\"");
      AppendAsMarkup(TextOf(nodes_[inner]), true, out);
      out.Append('"');
    }
    out.Append(inner == node.end ? "/>" : ">");
    WriteMarkup(child, out);
    if (inner < node.end) out.Append("</" + name + ">");
  }
}

}  // namespace wharf::records
