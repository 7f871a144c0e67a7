#include "connectors/tableau/tableau_sink.h"

#include "base/strings.h"
#include "connectors/hyper/extract.h"
#include "connectors/hyper/packaged.h"
#include "connectors/hyper/rows.h"
#include "connectors/tableau/actions.h"
#include "connectors/tableau/publication.h"

namespace wharf {
namespace tableau {
namespace {

constexpr auto kSettings = std::to_array<std::string_view>({"site", "auth"});
constexpr std::string_view kForm = "tableau://user@host/project/datasource?site=NAME";

class TableauLoad : public Load {
 public:
  /// `actions` is empty unless some rows of the data source are changed.
  TableauLoad(hyper::Engine& engine, Publication& publication, const std::string& source_name,
              std::string actions, const LoadSpec& spec, const ExportRequest& request)
      : publication_(publication),
        source_name_(source_name),
        actions_(std::move(actions)),
        request_(request),
        extract_(engine, {}, spec, request, !actions_.empty()) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return extract_.Encode(columns);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    extract_.Stage(std::move(part), std::move(on_refusal));
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    Receipt receipt = extract_.Finish(feed_keys);
    receipt.notes = publication_.notes();
    publication_.positions().NoteStaged();
    const bool only_adds = request_.mode == Mode::kAppend && publication_.Exists();
    const bool repeats = only_adds && publication_.Repeats(Origin());
    if (repeats)
      receipt.notes.emplace_back("those were these same rows, so they were not added again");
    const bool changes_nothing = extract_.sent().rows == 0 && publication_.Exists() &&
                                 (only_adds || request_.MatchesByKey());
    is_needed_ = !repeats && !changes_nothing;
    if (request_.dry_run || !is_needed_) return receipt;

    payload_ = {extract_.path(), "hyper"};
    // Only a bare extract can be added to a data source.
    if (LowerAscii(request_.write.format) == "tdsx" && !only_adds && actions_.empty()) {
      payload_ = {extract_.folder() / "packaged.tdsx", "tdsx"};
      hyper::WritePackaged(extract_.path(), hyper::ExtractTable(request_), source_name_,
                           payload_.path);
    }
    publication_.server().Upload(payload_, !actions_.empty());
    return receipt;
  }

  void Commit() override {
    is_needed_ ? publication_.Deliver(payload_, actions_, Origin()) : publication_.Conclude();
  }

 private:
  std::string Origin() const {
    if (request_.mode != Mode::kAppend || request_.IsIncremental()) return "";
    return fmt::format("{}-{:x}", extract_.sent().rows, extract_.sent().sum);
  }

  Publication& publication_;
  const std::string& source_name_;
  std::string actions_;
  const ExportRequest& request_;
  hyper::Extract extract_;

  bool is_needed_ = true;
  Payload payload_;
};

class TableauSink : public Sink {
 public:
  TableauSink(web::Address address, const ExportRequest& request)
      : address_(std::move(address)), request_(request), publication_(address_, request) {}

  std::string Name() const override { return publication_.Name(); }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    engine_ = std::make_unique<hyper::Engine>();
    publication_.Open();
    if (!publication_.Exists() && (request_.no_create || request_.mode == Mode::kUpdate))
      throw Error(Code::kNotFound, "{} does not exist, and {} was given", Name(),
                  request_.no_create ? "--no-create" : "--mode update");
    return std::nullopt;
  }

  TargetColumn NewColumn(const Field& field) const override { return hyper::NewColumn(field); }
  bool TakesLimits() const override { return true; }
  PositionStore* Positions() override { return &publication_.positions(); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    if (publication_.Exists() && (request_.MatchesByKey() || !spec.limits.empty())) {
      publication_.server().RequireUpdates();
      actions_ = UpdateActions(spec, request_);
    }
    const std::string_view call = !actions_.empty()                ? "update the data"
                                  : !publication_.Exists()         ? "publish"
                                  : request_.mode == Mode::kAppend ? "append"
                                                                   : "overwrite";
    LoadMethod method = {
        .name = fmt::format("write an extract, upload it, and {} in one job", call),
        .reason = "the job takes effect whole or not at all",
        .wants_row_ids = !spec.key.empty(),
        .counts_in_target = !spec.key.empty()};
    if (!actions_.empty()) method.statements = {actions_};
    return method;
  }

  std::unique_ptr<Load> Begin() override {
    return std::make_unique<TableauLoad>(*engine_, publication_, address_.path.back(), actions_,
                                         spec_, request_);
  }

 private:
  web::Address address_;
  const ExportRequest& request_;
  Publication publication_;
  std::unique_ptr<hyper::Engine> engine_;
  LoadSpec spec_;
  std::string actions_;
};

}  // namespace
}  // namespace tableau

std::unique_ptr<Sink> MakeTableauSink(const std::string& url, const ExportRequest& request) {
  const std::string format = LowerAscii(request.write.format);
  hyper::RefuseTde(format);
  if (!format.empty() && format != "hyper" && format != "tdsx")
    throw Error(Code::kUsage, "--to-format for Tableau is hyper or tdsx");
  if (request.delete_missing)
    throw Error(Code::kUsage, "--delete-missing does not apply to Tableau")
        .Hint("--mode overwrite has the same result");
  if (request.MatchesByKey() && request.key.empty())
    throw Error(Code::kUsage, "a data source has no key of its own to match rows by")
        .Hint("name the columns with --key");
  web::Address address =
      web::Address::Parse(url, request.password_file, tableau::kSettings, tableau::kForm);
  if (address.path.size() < 2)
    throw Error(Code::kUsage, "the target's URL needs a project and a data source")
        .Hint(fmt::format("the form is {}", tableau::kForm));
  return std::make_unique<tableau::TableauSink>(std::move(address), request);
}

}  // namespace wharf
