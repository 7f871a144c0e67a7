#include <algorithm>

#include "formats/damage.h"
#include "formats/orc/column_reader.h"
#include "types/kernel.h"

namespace wharf::orc {
namespace {

class ParentReader : public ColumnReader {
 public:
  ParentReader(const TypeNode& node, Stripe& stripe) : ColumnReader(node, stripe, node.type) {
    for (const TypeNode& child : node.children) children_.push_back(For(child, stripe));
  }

  Column Finish(Findings& findings) override {
    Column column = out_.Finish(findings);
    for (const auto& reader : children_) {
      Findings found;
      Column child = reader->Finish(found);
      Adopt(column, std::move(child), found, findings);
    }
    return column;
  }

 protected:
  std::vector<std::unique_ptr<ColumnReader>> children_;
};

class StructReader : public ParentReader {
 public:
  using ParentReader::ParentReader;

 protected:
  size_t ReadValues(const Rows& rows) override {
    const uint8_t* nulls = rows.present == rows.nulls.size() ? nullptr : rows.nulls.data();
    size_t bytes = 0;
    for (const auto& child : children_) bytes += child->Read(rows.nulls.size(), nulls);
    return bytes;
  }
};

class CollectionReader : public ParentReader {
 public:
  CollectionReader(const TypeNode& node, Stripe& stripe)
      : ParentReader(node, stripe), lengths_(Integers(node, stripe, kLength, false)) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    const auto lengths = ReadIntegers(lengths_, rows, numbers_);
    const size_t first = out_.last_end();
    for (size_t index = 0; const uint8_t is_null : rows.nulls) {
      const uint64_t length = is_null == 0 ? lengths[index++] : 0;
      if (length > kMaxElements) ThrowFieldTooLong();
      out_.EndRange(out_.last_end() + length);
    }
    // In slices, so that memory follows the elements that are there and not their count.
    constexpr size_t kSlice = 4096;
    size_t bytes = 0;
    for (size_t at = first; at < out_.last_end(); at += kSlice) {
      for (const auto& child : children_)
        bytes += child->Read(std::min(kSlice, out_.last_end() - at), nullptr);
      if (bytes > 2 * kMaxFieldBytes) ThrowFieldTooLong();
    }
    return bytes;
  }

 private:
  IntegerDecoder lengths_;
  std::vector<int64_t> numbers_;
};

/// Gives {"tag":0,"value":42}, as ORC's own tools do.
class UnionReader : public ParentReader {
 public:
  UnionReader(const TypeNode& node, Stripe& stripe)
      : ParentReader(node, stripe), node_(node), data_(stripe.Stream(node, kData)) {}

 protected:
  size_t ReadValues(const Rows& rows) override {
    std::vector<size_t> counts(children_.size());
    for (size_t i = 0; i < rows.present; ++i) {
      if (tags_.emplace_back(data_.Next()) >= counts.size())
        throw Damage("a union has no such branch");
      ++counts[tags_.back()];
    }
    size_t bytes = 20 * rows.present;
    for (size_t i = 0; i < counts.size(); ++i) bytes += children_[i]->Read(counts[i], nullptr);
    return bytes;
  }

 public:
  Column Finish(Findings& findings) override {
    std::vector<JsonValues> branches;
    for (size_t i = 0; i < children_.size(); ++i) {
      Findings found;
      const Column values = children_[i]->Finish(found);
      branches.emplace_back(values, node_.children[i].type, std::move(found));
    }
    std::vector<size_t> taken(branches.size());
    const std::vector<uint8_t> tags = std::exchange(tags_, {});
    auto tag = tags.begin();
    return MapText(out_.Finish(findings), node_.type, findings, [&](size_t /*row*/, Buffer& out) {
      out.EndAt(fmt::format_to(out.Room(20), R"({{"tag":{},"value":)", *tag));
      const Problem* problem = branches[*tag].Append(taken[*tag]++, out);
      out.Append('}');
      ++tag;
      return problem;
    });
  }

 private:
  const TypeNode& node_;
  ByteDecoder data_;
  std::vector<uint8_t> tags_;
};

}  // namespace

std::unique_ptr<ColumnReader> ColumnReader::ForNested(const TypeNode& node, Stripe& stripe) {
  if (node.kind == TypeKind::kStruct) return std::make_unique<StructReader>(node, stripe);
  if (node.kind == TypeKind::kUnion) return std::make_unique<UnionReader>(node, stripe);
  return std::make_unique<CollectionReader>(node, stripe);
}

}  // namespace wharf::orc
