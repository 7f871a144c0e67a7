#include "connectors/maprdb/document_load.h"

#include <nlohmann/json.hpp>

#include "base/random_id.h"
#include "base/secrets.h"
#include "connectors/files/location.h"
#include "connectors/maprdb/document_part.h"
#include "connectors/maprdb/documents.h"
#include "connectors/maprdb/sender.h"
#include "connectors/storage/workspace.h"

namespace wharf::maprdb {
namespace {

const DocumentPart& AsDocuments(const std::shared_ptr<const Part>& part) {
  return static_cast<const DocumentPart&>(*part);
}

Location StagingFolder(const ExportRequest& request) {
  Location folder = Locate(ExpandPlaceholders(request.staging));
  folder.path = AsFolder(folder.path);
  return folder;
}

/// Takes the keys of a `KeyFeed`.
class KeptKeys : public Load {
 public:
  KeptKeys(EventSorter& events, const LoadSpec& spec) : events_(events), spec_(spec) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return DocumentPart::OfKeys(columns, spec_);
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) override {
    AsDocuments(part).ForEach(
        [&](const DocumentPart::Row& row) { events_.Add(row.id, row.event); });
  }
  Receipt Finish(const KeyFeed& /*feed_keys*/) override { return {}; }
  void Commit() override {}

 private:
  EventSorter& events_;
  const LoadSpec& spec_;
};

class DocumentLoad : public Load {
 public:
  DocumentLoad(Gateway& gateway, bool table_exists, web::ServicePositions& positions,
               const LoadSpec& spec, const ExportRequest& request)
      : gateway_(gateway),
        exists_(table_exists),
        positions_(positions),
        spec_(spec),
        request_(request),
        events_(spec.buffer_bytes),
        sender_(gateway, spool_, spec.buffer_bytes / 2, request.verify) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return DocumentPart::Of(columns, spec_);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    AsDocuments(part).Refuse(on_refusal);
    Take(AsDocuments(part));
  }

  std::string Invite() override {
    staging_ = StagingFolder(request_);
    workspace_.emplace(staging_.storage, staging_.path + "_wharf-documents-").ClearAbandoned();
    return workspace_->folder();
  }

  void Adopt(const std::string& staged) override {
    const std::shared_ptr<Input> file =
        staging_.storage->Open(staged, staging_.storage->Stat(staged)).open();
    for (uint64_t offset = 0; const auto part = DocumentPart::ReadFrom(*file, offset);) Take(*part);
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    workspace_.reset();
    if (KeptKeys keys(events_, spec_); request_.delete_missing) feed_keys(keys);
    // A plain upsert need not know what is there, so its cost follows the source.
    const bool needs_stored = request_.mode != Mode::kRecreate &&
                              (request_.mode != Mode::kUpsert || request_.delete_missing);
    if (exists_ && needs_stored)
      gateway_.Scan(true, [&](const nlohmann::json& document) {
        events_.Add(IdOf(document), {Event::Kind::kStored});
      });
    bool is_stored = false;
    events_.Drain([&](std::string_view id, const Event& event, bool is_last) {
      is_stored |= event.kind == Event::Kind::kStored;
      stored_ += static_cast<uint64_t>(event.kind == Event::Kind::kStored);
      if (is_last) Decide(id, event, std::exchange(is_stored, false));
      if (!is_last && event.kind == Event::Kind::kRow) ++receipt_.skipped;
    });
    if (const std::optional<RowLimit>& limit = request_.max_removed;
        limit && limit->IsExceededBy(receipt_.removed, stored_)) {
      throw Error(Code::kRefused,
                  "--delete-missing would remove {}, more than --max-removed allows",
                  Counted(receipt_.removed, "row"))
          .Hint("check that the source is complete");
    }
    positions_.NoteStaged();
    return std::move(receipt_);
  }

  void Commit() override {
    // The rows that a position describes are about to go.
    if (!request_.IsIncremental()) positions_.Publish(positions_.changes(), kTableId);
    bool is_dropped = false;
    try {
      if (exists_ && request_.mode == Mode::kRecreate) {
        gateway_.Drop();
        is_dropped = true;
      }
      if (!exists_ || is_dropped) gateway_.Create();
      sender_.Send();
      sender_.Verify();
      positions_.Publish(positions_.changes(), kTableId);
    } catch (const Error& error) {
      if (!is_dropped && sender_.acknowledged() == 0 && error.code() != Code::kOutcomeUnknown &&
          !sender_.is_refused())
        throw;
      throw Error(Code::kOutcomeUnknown, "{}; {} has acknowledged {} of {}", error.what(),
                  gateway_.Name(), FormatCount(sender_.acknowledged()),
                  Counted(sender_.total(), "change"))
          .Hint(request_.mode == Mode::kAppend ? "run again with --mode upsert"
                                               : "run again, which is harmless");
    }
  }

 private:
  void Take(const DocumentPart& part) {
    if (!request_.dry_run) spool_.Write(part.documents());
    part.ForEach([&](DocumentPart::Row row) {
      row.event.offset += spooled_;
      events_.Add(row.id, row.event, row.order);
    });
    spooled_ += part.documents().size();
  }

  /// By the last event of an id.
  void Decide(std::string_view id, const Event& event, bool is_stored) {
    if (event.kind == Event::Kind::kStored && request_.RemovesRows()) {
      ++receipt_.removed;
      // Last, so that no reader finds the table without either the old or the new rows.
      sender_.Add(INT64_MAX, id, {.deletes = true});
    }
    if (event.kind != Event::Kind::kRow) return;
    if (request_.mode == Mode::kAppend && is_stored) {
      receipt_.refused[event.row] = {"the table has a document with its _id"};
    } else if (request_.mode == Mode::kUpdate && !is_stored && !event.deletes) {
      ++receipt_.skipped;
    } else {
      receipt_.deleted += static_cast<uint64_t>(event.deletes);
      sender_.Add(request_.send_method == SendMethod::kBulk ? static_cast<int64_t>(sender_.total())
                                                            : event.row,
                  id, event);
    }
  }

  Gateway& gateway_;
  bool exists_;
  web::ServicePositions& positions_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  File spool_ = File::Temporary();
  uint64_t spooled_ = 0;
  EventSorter events_;
  Sender sender_;
  uint64_t stored_ = 0;
  Receipt receipt_;
  // On a cluster.
  Location staging_;
  std::optional<Workspace> workspace_;
};

class DocumentShare : public Load {
 public:
  DocumentShare(Location file, const LoadSpec& spec)
      : place_(std::move(file)), spec_(spec), file_(place_.storage->CreateScratch(place_.path)) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return DocumentPart::Of(columns, spec_);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    AsDocuments(part).Refuse(on_refusal);
    AsDocuments(part).WriteTo([&](std::string_view bytes) { file_->Write(bytes); });
  }

  Receipt Finish(const KeyFeed& /*feed_keys*/) override {
    file_->Close();
    return {.staged = place_.path};
  }
  void Commit() override {}

 private:
  Location place_;
  const LoadSpec& spec_;
  std::unique_ptr<ScratchFile> file_;
};

}  // namespace

std::unique_ptr<Load> BeginDocumentLoad(Gateway& gateway, bool table_exists,
                                        web::ServicePositions& positions, const LoadSpec& spec,
                                        const ExportRequest& request) {
  return std::make_unique<DocumentLoad>(gateway, table_exists, positions, spec, request);
}

std::unique_ptr<Load> BeginDocumentShare(const std::string& invitation, const LoadSpec& spec,
                                         const ExportRequest& request) {
  return std::make_unique<DocumentShare>(
      Location{StagingFolder(request).storage, invitation + RandomId()}, spec);
}

}  // namespace wharf::maprdb
