#include "connectors/sql/shared_load.h"

#include "connectors/sql/merge_load.h"
#include "connectors/sql/merge_sql.h"
#include "connectors/sql/row_feed.h"
#include "engine/packed.h"

namespace wharf {
namespace {

struct Invitation {
  std::string rows;
  std::string shares;
  bool merges = false;
  bool isolates = false;
};
WHARF_PACKS(Invitation, it.rows, it.shares, it.merges, it.isolates)

class SharedLoad : public Load {
 public:
  SharedLoad(Database& database, const Recipe& recipe, const LoadSpec& spec,
             const ExportRequest& request)
      : database_(database),
        recipe_(recipe),
        stage_(recipe.stage.value()),  // NOLINT(bugprone-unchecked-optional-access): it throws.
        spec_(spec),
        request_(request) {
    try {
      database.CreateStage(stage_);
    } catch (const Error& error) {
      if (error.code() != Code::kDatabase) throw;
      throw Error(error).Hint(
          "on a cluster the user must be able to create tables beside the target");
    }
  }

  std::unique_ptr<Part> Encode(std::span<const Column> /*columns*/) const override { RefuseRows(); }
  void Stage(std::shared_ptr<const Part> /*part*/, RefusalHandler /*on_refusal*/) override {
    RefuseRows();
  }

  std::string Invite() override {
    return Pack(
        Invitation{stage_.rows, stage_.shares, recipe_.merge.has_value(), recipe_.isolates});
  }

  void Adopt(const std::string& staged) override {
    Digest digest;
    Unpack(staged, digest);
    sent_ += digest;
  }

  /// Only now does it touch the target, so nobody has waited for the tasks who need not.
  Receipt Finish(const KeyFeed& feed_keys) override {
    database_.CloseStage(stage_);
    if (recipe_.merge)
      return MergeStaged(database_, recipe_, spec_, request_, sent_)->Finish(feed_keys);
    for (const std::string& statement : recipe_.after) database_.Execute(statement);
    return {.notes = recipe_.notes};
  }

  void Commit() override { database_.Commit(); }

 private:
  [[noreturn]] static void RefuseRows() { throw Error(Code::kInternal, "only tasks stage rows"); }

  Database& database_;
  const Recipe& recipe_;
  const SharedStage& stage_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  Digest sent_;
};

class ShareLoad : public RowFeed {
 public:
  ShareLoad(Database& database, const LoadSpec& spec, const ExportRequest& request,
            const Invitation& invitation, size_t share)
      : RowFeed(database,
                database.OpenScratchWriter({invitation.rows, invitation.merges
                                                                 ? MergedColumns(database, spec)
                                                                 : spec.columns}),
                OptionsFor({.isolates = invitation.isolates}, spec, request)),
        database_(database),
        shares_(invitation.shares),
        share_(share) {
    database.JoinStage(shares_);
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    RowFeed::Finish(feed_keys);
    return {.staged = Pack(Sent())};
  }

  void Commit() override {
    try {
      database_.Execute(fmt::format("INSERT INTO {} VALUES ('{}')", shares_, share_));
    } catch (const RowRefused&) {
      // Another attempt has committed the very same rows.
      database_.Execute("ROLLBACK");
      return;
    }
    database_.Execute("COMMIT");
  }

 private:
  Database& database_;
  std::string shares_;
  size_t share_;
};

}  // namespace

std::string SharesDefinition(const std::string& name) {
  return name + " (id varchar(20) PRIMARY KEY)";
}

std::unique_ptr<Load> BeginSharedLoad(Database& database, const Recipe& recipe,
                                      const LoadSpec& spec, const ExportRequest& request) {
  return std::make_unique<SharedLoad>(database, recipe, spec, request);
}

std::unique_ptr<Load> BeginShareLoad(Database& database, const LoadSpec& spec,
                                     const ExportRequest& request, const std::string& invitation,
                                     size_t share) {
  Invitation unpacked;
  Unpack(invitation, unpacked);
  return std::make_unique<ShareLoad>(database, spec, request, unpacked, share);
}

}  // namespace wharf
