#pragma once

#include "connectors/maprdb/events.h"
#include "engine/sink.h"
#include "formats/format.h"

namespace wharf::maprdb {

/// The gateway's usual limit.
constexpr size_t kMostDocumentBytes = 32 * kMiB;

/// Rows as documents, in bytes that a task can leave in a file for its driver.
class DocumentPart : public Part {
 public:
  struct Row {
    std::string_view id;
    std::string_view order;
    /// Its offset is within `documents`.
    Event event;
  };

  /// `columns` are as `Load::Encode` gets them, with row ids.
  static std::unique_ptr<DocumentPart> Of(std::span<const Column> columns, const LoadSpec& spec);
  /// Only the ids, from the key columns in the order of the spec's columns.
  static std::unique_ptr<DocumentPart> OfKeys(std::span<const Column> columns,
                                              const LoadSpec& spec);

  DocumentPart(size_t rows, Buffer index, std::string_view documents,
               std::shared_ptr<const void> owner)
      : Part(rows, index.capacity() + documents.size()),
        index_(std::move(index)),
        documents_(documents),
        owner_(std::move(owner)) {}

  /// One after another.
  std::string_view documents() const { return documents_; }
  void ForEach(const std::function<void(const Row&)>& visit) const;
  /// Reports the rows whose documents are too large. `ForEach` leaves those out.
  void Refuse(RefusalHandler& on_refusal) const;

  void WriteTo(const std::function<void(std::string_view)>& output) const;
  /// The one that was written at `offset`, which it moves past it. Null at the end.
  static std::unique_ptr<DocumentPart> ReadFrom(Input& input, uint64_t& offset);

 private:
  void Visit(const std::function<void(size_t, const Row&)>& visit) const;

  Buffer index_;
  std::string_view documents_;
  std::shared_ptr<const void> owner_;
};

}  // namespace wharf::maprdb
