#include "connectors/maprdb/maprdb_sink.h"

#include <algorithm>

#include "connectors/maprdb/document_load.h"
#include "connectors/maprdb/documents.h"

namespace wharf {
namespace maprdb {
namespace {

constexpr auto kSettings = std::to_array<std::string_view>({"grpc_port"});

class MaprDbSink : public Sink {
 public:
  MaprDbSink(web::Address address, const ExportRequest& request)
      : address_(std::move(address)),
        request_(request),
        gateway_(address_, request),
        state_(gateway_.Name(), request),
        positions_(state_) {}

  std::string Name() const override { return gateway_.Name(); }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    if (request_.key.empty())
      throw Error(Code::kUsage, "MapR-DB needs a key to make each document's _id from")
          .Hint("name the columns with --key");
    if (!request_.cluster.empty() && request_.staging.empty())
      throw Error(Code::kUsage,
                  "on a cluster MapR-DB needs --staging, with a folder that all machines share");
    // A task only encodes.
    if (!request_.only_files.empty()) return std::nullopt;
    state_.Lock();
    exists_ = gateway_.Exists();
    if (!exists_ && (request_.no_create || request_.mode == Mode::kUpdate))
      throw Error(Code::kNotFound, "{} does not exist, and {} was given", Name(),
                  request_.no_create ? "--no-create" : "--mode update");
    positions_.Attach("", exists_ ? kTableId : "");
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override { return maprdb::NewColumn(field); }
  PositionStore* Positions() override { return &positions_; }

  LoadMethod Prepare(const LoadSpec& spec) override {
    if (spec.overlap)
      throw Error(Code::kRefused,
                  "MapR-DB cannot remove only the documents of one range or partition")
          .Hint("use --mode upsert");
    if (std::ranges::contains(spec.columns, kIdField, &TargetColumn::name) &&
        spec.key != std::vector{std::string(kIdField)})
      throw Error(Code::kSchemaMismatch,
                  "the key gives each document its _id, so no other column can have that name")
          .Hint("use --rename, or --key _id");
    spec_ = spec;
    return {.name = fmt::format(
                "check and spool all rows, then {}send them {}", Effect(),
                request_.send_method == SendMethod::kBulk ? "sorted by _id" : "in source order"),
            .reason = "each document replaces any with its _id, so a request may be repeated",
            .caveat =
                "MapR-DB has no transaction, so readers see the documents as they arrive, and a "
                "failure may leave some",
            .wants_row_ids = true,
            .counts_in_target = true,
            .most_tasks = UINT32_MAX};
  }

  std::unique_ptr<Load> Begin() override {
    return BeginDocumentLoad(gateway_, exists_, positions_, spec_, request_);
  }
  std::unique_ptr<Load> BeginShare(const std::string& invitation, size_t /*share*/) override {
    return BeginDocumentShare(invitation, spec_, request_);
  }

 private:
  std::string_view Effect() const {
    if (!exists_) return "create the table and ";
    if (request_.mode == Mode::kRecreate) return "drop the table, create it and ";
    return request_.RemovesRows() ? "list the other documents to delete, and " : "";
  }

  web::Address address_;
  const ExportRequest& request_;
  Gateway gateway_;
  web::StateFolder state_;
  web::ServicePositions positions_;
  bool exists_ = false;
  LoadSpec spec_;
};

}  // namespace
}  // namespace maprdb

std::unique_ptr<Sink> MakeMaprDbSink(const std::string& url, const ExportRequest& request) {
  if (!request.table.empty())
    throw Error(Code::kUsage, "--table does not apply to MapR-DB, whose URL names the table");
  return std::make_unique<maprdb::MaprDbSink>(
      web::Address::Parse(url, request.password_file, maprdb::kSettings,
                          "maprdb://user@host:8243/path/to/table"),
      request);
}

}  // namespace wharf
