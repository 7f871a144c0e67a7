#include "connectors/maprdb/document_part.h"

#include <algorithm>
#include <cstring>

#include "connectors/maprdb/documents.h"

namespace wharf::maprdb {
namespace {

/// In the index, each row is this, its id and its order.
struct Entry {
  Event event;
  uint32_t id_size;
  uint32_t order_size;
};

template <typename Value>
std::string_view BytesOf(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void AppendEntry(const Event& event, const Column& ids, size_t row, std::string_view order,
                 Buffer& index) {
  index.Append(BytesOf(Entry{event, static_cast<uint32_t>(ids.Length(row) + 1),
                             static_cast<uint32_t>(order.size())}));
  index.Append(ids.type.kind == Kind::kBinary ? kBinaryId : kTextId);
  index.Append(ids.Text(row));
  index.Append(order);
}

Column IdsOf(std::span<const Column> columns, std::span<const std::string> names,
             const LoadSpec& spec) {
  std::vector<Column> key;
  key.reserve(spec.key.size());
  for (const std::string& name : spec.key)
    key.push_back(columns[std::ranges::find(names, name) - names.begin()]);
  return IdValues(key);
}

}  // namespace

std::unique_ptr<DocumentPart> DocumentPart::Of(std::span<const Column> columns,
                                               const LoadSpec& spec) {
  std::vector<std::string> names;
  names.reserve(spec.columns.size() + spec.bookkeeping.size());
  for (const TargetColumn& column : spec.columns) names.push_back(column.name);
  for (const TargetColumn& column : spec.bookkeeping) names.push_back(column.name);
  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? nullptr : &columns[found - names.begin()];
  };
  const Column ids = IdsOf(columns, names, spec);
  const Column order = spec.order_by.empty() ? Column() : SortableBytes(*named(spec.order_by));
  const Column* const flags = named(kDeleteColumn);
  auto documents = std::make_shared<const Column>(EncodeDocuments(ids, columns, spec.columns));

  Buffer index(ids.size * 2 * sizeof(Entry));
  for (size_t row = 0; row < ids.size; ++row) {
    const Event event = {
        .deletes = flags != nullptr && !flags->IsNull(row) && flags->Values<int64_t>()[row] == 1,
        .row = columns.back().Values<RowId>()[row],
        .offset = documents->begins[row],
        .size = documents->Length(row)};
    AppendEntry(event, ids, row, order.size == 0 ? "" : order.Text(row), index);
  }
  const std::string_view text(documents->Values<char>(), documents->ends[ids.size - 1]);
  return std::make_unique<DocumentPart>(ids.size, std::move(index), text, std::move(documents));
}

std::unique_ptr<DocumentPart> DocumentPart::OfKeys(std::span<const Column> columns,
                                                   const LoadSpec& spec) {
  std::vector<std::string> names;
  for (const TargetColumn& column : spec.columns) {
    if (std::ranges::contains(spec.key, column.name)) names.push_back(column.name);
  }
  const Column ids = IdsOf(columns, names, spec);
  Buffer index;
  for (size_t row = 0; row < ids.size; ++row)
    AppendEntry({Event::Kind::kKept}, ids, row, "", index);
  return std::make_unique<DocumentPart>(ids.size, std::move(index), "", nullptr);
}

void DocumentPart::Visit(const std::function<void(size_t, const Row&)>& visit) const {
  std::string_view rest = index_.view();
  for (size_t row = 0; row < rows(); ++row) {
    Entry entry;
    std::memcpy(static_cast<void*>(&entry), rest.data(), sizeof entry);
    visit(row, {rest.substr(sizeof entry, entry.id_size),
                rest.substr(sizeof entry + entry.id_size, entry.order_size), entry.event});
    rest.remove_prefix(sizeof entry + entry.id_size + entry.order_size);
  }
}

void DocumentPart::ForEach(const std::function<void(const Row&)>& visit) const {
  Visit([&](size_t /*index*/, const Row& row) {
    if (row.event.deletes || row.event.size <= kMostDocumentBytes) visit(row);
  });
}

void DocumentPart::Refuse(RefusalHandler& on_refusal) const {
  if (documents_.size() <= kMostDocumentBytes) return;
  Visit([&](size_t index, const Row& row) {
    if (!row.event.deletes && row.event.size > kMostDocumentBytes)
      on_refusal(index, {"its document has more than 32 MiB"});
  });
}

void DocumentPart::WriteTo(const std::function<void(std::string_view)>& output) const {
  output(BytesOf(std::array<uint64_t, 3>{rows(), index_.size(), documents_.size()}));
  output(index_.view());
  output(documents_);
}

std::unique_ptr<DocumentPart> DocumentPart::ReadFrom(Input& input, uint64_t& offset) {
  if (offset == input.Size()) return nullptr;
  const auto read = [&](size_t size) {
    Buffer bytes(size);
    if (input.ReadAt(std::exchange(offset, offset + size), {bytes.data(), size}) != size)
      throw Error(Code::kIo, "a file that a task has staged is cut off");
    bytes.Resize(size);
    return bytes;
  };
  std::array<uint64_t, 3> sizes{};
  std::memcpy(sizes.data(), read(sizeof sizes).data(), sizeof sizes);
  Buffer index = read(sizes[1]);
  const auto documents = std::make_shared<const Buffer>(read(sizes[2]));
  return std::make_unique<DocumentPart>(sizes[0], std::move(index), documents->view(), documents);
}

}  // namespace wharf::maprdb
