#include "formats/avro/json_reader.h"

#include "types/json_text.h"
#include "types/kernel.h"

namespace wharf::avro {
namespace {

const Node* ChosenBranch(const Node& node, Cursor& in) {
  return node.type == Type::kUnion ? node.children[in.Index(node.children.size())] : &node;
}

}  // namespace

bool JsonReader::Read(Cursor& in) {
  const Node& node = *ChosenBranch(node_, in);
  if (node.type == Type::kNull) return false;
  Walk(node, 0, in);
  ends_.emplace_back(frame_.size(), gaps_.size());
  return true;
}

void JsonReader::Walk(const Node& node, int depth, Cursor& in) {
  in.Spend(sizeof(Gap));
  if (node.type == Type::kNull) return frame_.Append("null");
  if (node.IsScalar()) {
    const auto [known, is_new] = scalars_of_.try_emplace(&node, scalars_.size());
    if (is_new) scalars_.emplace_back(&node, ValueReader(node, node.scalar));
    gaps_.push_back({frame_.size(), known->second});
    return scalars_[known->second].second.Read(in);
  }
  if (depth == kMaxNesting) ThrowNestedTooDeep();
  node.type == Type::kRecord ? WalkRecord(node, depth + 1, in)
                             : WalkCollection(node, depth + 1, in);
}

void JsonReader::WalkRecord(const Node& record, int depth, Cursor& in) {
  frame_.Append('{');
  for (size_t i = 0; i < record.names.size(); ++i) {
    in.Spend(record.names[i].size());
    if (i > 0) frame_.Append(',');
    AppendJsonString(record.names[i], frame_);
    frame_.Append(':');
    Walk(*ChosenBranch(*record.children[i], in), depth, in);
  }
  frame_.Append('}');
}

void JsonReader::WalkCollection(const Node& collection, int depth, Cursor& in) {
  const bool is_map = collection.type == Type::kMap;
  frame_.Append(is_map ? '{' : '[');
  bool is_first = true;
  while (const uint64_t items = in.Items(collection)) {
    for (uint64_t item = 0; item < items; ++item) {
      if (!std::exchange(is_first, false)) frame_.Append(',');
      if (is_map) {
        Walk(MapKey(), depth, in);
        frame_.Append(':');
      }
      Walk(*ChosenBranch(*collection.children[0], in), depth, in);
    }
  }
  frame_.Append(is_map ? '}' : ']');
}

Column JsonReader::Finish(const Column& marks, Findings& findings) {
  std::vector<JsonValues> texts;
  for (auto& [node, reader] : scalars_) {
    Findings found;
    const Column values = reader.Finish(found);
    texts.emplace_back(values, node->scalar, std::move(found));
  }
  std::vector<size_t> taken(texts.size());
  size_t value = 0;
  size_t gap = 0;
  size_t copied = 0;
  Column column = MapText(marks, marks.type, findings, [&](size_t /*row*/, Buffer& out) {
    const auto copy_up_to = [&](size_t end) {
      out.Append(frame_.view().substr(copied, end - copied));
      copied = end;
    };
    const Problem* problem = nullptr;
    for (; gap < ends_[value].second; ++gap) {
      const auto [offset, scalars] = gaps_[gap];
      copy_up_to(offset);
      if (const Problem* found = texts[scalars].Append(taken[scalars]++, out)) problem = found;
    }
    copy_up_to(ends_[value++].first);
    return problem;
  });
  frame_.Resize(0);
  gaps_.clear();
  ends_.clear();
  return column;
}

}  // namespace wharf::avro
