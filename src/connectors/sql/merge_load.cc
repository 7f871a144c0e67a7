#include "connectors/sql/merge_load.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "connectors/sql/change_applier.h"
#include "connectors/sql/known_rows.h"
#include "connectors/sql/merge_sql.h"
#include "connectors/sql/row_feed.h"

namespace wharf {
namespace {

using Removal = Merge::Removal;

constexpr size_t kIdsAtOnce = 1000;
constexpr std::string_view kKeepHint =
    "keep that row in the source, or remove what refers to it first";

/// Deleting first frees unique values for the new rows. But where rows refer to each other, a new
/// row must exist before an old one can point at it, and that before its former parent can go.
std::vector<Action> ActionsInOrder(const Merge& merge) {
  if (merge.refers_to_itself) return {Action::kInsert, Action::kUpdate, Action::kDelete};
  return {Action::kDelete, Action::kUpdate, Action::kInsert};
}

uint64_t MostRefusals(const ExportRequest& request) {
  if (request.on_invalid == OnInvalid::kAbort) return 0;
  const std::optional<RowLimit>& limit = request.max_rejects;
  return limit && !limit->is_percentage ? static_cast<uint64_t>(limit->amount) : UINT64_MAX;
}

/// Rows that are encoded only once it is known which of them must be sent.
struct UnsiftedPart : Part {
  std::vector<Column> columns;
  std::vector<KnownRows::Fingerprint> prints;

  UnsiftedPart(std::span<const Column> values, std::vector<KnownRows::Fingerprint> row_prints)
      : Part(row_prints.size(), row_prints.size() * (values.size() + 1) * sizeof(Int128)),
        columns(values.begin(), values.end()),
        prints(std::move(row_prints)) {}
};

class MergeLoad : public Load {
 public:
  MergeLoad(Database& database, const Recipe& recipe, const LoadSpec& spec,
            const ExportRequest& request, const std::optional<Digest>& staged)
      : database_(database),
        recipe_(recipe),
        spec_(spec),
        request_(request),
        sql_(database, recipe, spec, request),
        merge_(sql_.merge()),
        sent_(staged.value_or(Digest())) {
    for (const std::string& statement : sql_.CreateScratchTables()) Run(statement);
    RunUnlessDry(recipe.before);
    if (staged) return;
    if (merge_.rows_to_compare)
      known_.emplace(database, recipe.destination, *merge_.rows_to_compare, spec);
    feed_ = std::make_unique<RowFeed>(database, database.OpenScratchWriter(sql_.rows()),
                                      RowFeed::OptionsFor(recipe, spec, request));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    if (!known_) return feed_->Encode(columns);
    return std::make_unique<UnsiftedPart>(columns, known_->FingerprintsOf(columns));
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    if (!known_) return feed_->Stage(std::move(part), std::move(on_refusal));
    const auto& unsifted = static_cast<const UnsiftedPart&>(*part);
    std::vector<uint32_t> rows = known_->Sift(unsifted.prints);
    if (rows.empty()) return;
    std::vector<Column> columns;
    columns.reserve(unsifted.columns.size());
    for (const Column& column : unsifted.columns) columns.push_back(column.Take(rows));
    feed_->Stage(
        feed_->Encode(columns),
        [rows = std::move(rows), on_refusal = std::move(on_refusal)](
            size_t row, const Refusal& refusal) mutable { on_refusal(rows[row], refusal); });
  }

  Receipt Finish(const KeyFeed& feed_keys) override {
    if (feed_ != nullptr) {
      feed_->Finish(nullptr);
      sent_ = feed_->Sent();
    }
    rows_ = sent_.rows;
    if (request_.verify)
      RequireSameRows(sent_, ReadDigest(database_, sql_.rows().name, spec_.columns),
                      kChangedRowsHint);
    if (known_) RequireExactKeys();
    SortOutRows();
    if (request_.delete_missing) GatherKeys(feed_keys);
    if (IsDoomed()) return std::move(receipt_);

    if (!request_.dry_run) Run(merge_.lock);
    if (known_) {
      receipt_.unchanged = known_->unchanged();
      receipt_.skipped += known_->superseded();
      receipt_.superseded += known_->superseded();
    }
    if (request_.dry_run || !merge_.upserts_at_once || !TryAtOnce()) MergeInSteps();
    receipt_.notes.append_range(recipe_.notes);
    return std::move(receipt_);
  }

  void Commit() override { database_.Commit(); }

 private:
  bool TryAtOnce() {
    uint64_t written = 0;
    if (Isolator(database_).Try([&] { written = database_.RunUpsert(sql_.AtOnce(), rows_); }))
      return false;
    receipt_.unchanged += rows_ - written;
    RunUnlessDry(recipe_.after);
    return true;
  }

  void MergeInSteps() {
    const bool may_reach_out = request_.mode == Mode::kOverwrite || !request_.delete_flag.empty();
    if (merge_.matches && may_reach_out && !spec_.scope.empty()) {
      Drop(sql_.ReachingOutOfScope(),
           Refusal{"the table's row with its key is outside --replace-where"});
    }
    std::map<Action, uint64_t> planned =
        merge_.matches ? Classify() : std::map<Action, uint64_t>{{Action::kInsert, rows_}};
    CountPlanned(planned);
    if (spec_.expected_unchanged) RequireUnchanged(spec_.expected_unchanged());
    if (spec_.samples_changes && merge_.matches) SampleChanges();
    Guard();
    CountRemoved();
    if (!request_.dry_run) Write(planned);
    receipt_.inserted = planned[Action::kInsert];
  }

  uint64_t Run(const std::string& statement) {
    return statement.empty() ? 0 : database_.Execute(statement);
  }
  uint64_t Count(const std::string& query) { return database_.ReadIntegers(query).at(0); }

  /// The policy will not allow the rows refused so far.
  bool IsDoomed() const { return receipt_.refused.size() > MostRefusals(request_); }

  void RunUnlessDry(const std::vector<std::string>& statements) {
    if (request_.dry_run) return;
    for (const std::string& statement : statements) Run(statement);
  }

  /// Takes the rows that `query` finds out of the merge. They are refused if there is a `refusal`.
  void Drop(const std::string& query, const std::optional<Refusal>& refusal) {
    const uint64_t count = Run(sql_.Mark(query));
    if (count == 0) return;
    rows_ -= count;
    if (refusal) {
      for (const RowId id : database_.ReadIntegers(
               fmt::format("SELECT {} FROM {}", SqlName(kRowIdColumn), sql_.changes().name)))
        receipt_.refused[id] = *refusal;
      if (request_.delete_missing && !spec_.expected_unchanged) Run(sql_.KeepKeysOfMarked());
    } else {
      receipt_.skipped += count;
      receipt_.superseded += count;
    }
    Run(sql_.DropMarked());
    Run("DELETE FROM " + sql_.changes().name);
  }

  /// A row that was sent as "A" could have lost to one that was left out as "a".
  void RequireExactKeys() {
    const std::string query = sql_.CountRespelledKeys();
    if (!query.empty() && Count(query) > 0)
      throw MethodUnavailable(Code::kInternal, "keys match that are spelled differently");
  }

  /// Leaves the rows that are in scope, and one of each key.
  void SortOutRows() {
    try {
      if (!spec_.scope.empty()) Drop(sql_.OutOfScope(), Refusal{"it is outside --replace-where"});
    } catch (const Error& error) {
      if (error.code() != Code::kDatabase) throw;
      throw Error(error).Hint("--replace-where is SQL over the columns that the source supplies");
    }
    if (merge_.key.empty()) return;
    Run(database_.IndexScratch(sql_.rows().name, merge_.key));
    if (Count(sql_.CountRepeatedKeys()) == 0) return;
    const Refusal repeats = {"an earlier row has the same key",
                             merge_.key.size() == 1 ? merge_.key.front() : ""};
    Drop(sql_.Losers(), merge_.last_wins ? std::nullopt : std::optional(repeats));
  }

  void GatherKeys(const KeyFeed& feed_keys) {
    RowFeed keys(database_, database_.OpenScratchWriter(sql_.keys()), {});
    try {
      feed_keys(keys);
      keys.Finish(nullptr);
      removes_ &= !spec_.expected_unchanged || keys.stored() > 0;
    } catch (const RowRefused& refused) {
      throw Error(Code::kInvalidData,
                  "--delete-missing cannot tell which row to keep for a key that is invalid: {}",
                  refused.refusal().reason);
    }
    Run(database_.IndexScratch(sql_.keys().name, merge_.key));
  }

  /// Returns how many rows each action has.
  std::map<Action, uint64_t> Classify() {
    Run(sql_.Classify());
    return CountActions();
  }

  std::map<Action, uint64_t> CountActions() {
    std::map<Action, uint64_t> counts;
    database_.Read(sql_.CountActions(), [&](auto row) {
      counts[static_cast<Action>(std::stoi(std::string(row[0].value_or(""))))] =
          std::stoull(std::string(row[1].value_or("")));
    });
    return counts;
  }

  void CountPlanned(std::map<Action, uint64_t>& planned) {
    receipt_.deleted = planned[Action::kDelete];
    receipt_.skipped += planned[Action::kSkip];
    // To an overwrite, a row that is already there is as good as written.
    if (!request_.MatchesByKey()) return;
    receipt_.unchanged += rows_;
    for (const auto& [action, count] : planned) receipt_.unchanged -= count;
  }

  void RequireUnchanged(const std::vector<RowId>& rows) {
    for (const auto& some : rows | std::views::chunk(kIdsAtOnce)) {
      if (Count(fmt::format("SELECT COUNT(*) FROM {} AND {} IN ({})", sql_.Written(),
                            SqlName(kRowIdColumn), fmt::join(some, ", "))) > 0)
        throw RecordStale("the table differs from what the last run sent");
    }
  }

  void SampleChanges() {
    constexpr uint64_t kSampleRows = 100;
    ReadValues(database_, sql_.Written() + database_.FirstRows(kSampleRows), sql_.keys().columns,
               [&](std::span<const Column> keys, const Findings&) {
                 if (keys.front().size > 0) receipt_.changed_keys.assign(keys.begin(), keys.end());
               });
  }

  void Guard() {
    for (const Reference& reference : merge_.guarded) {
      Run(merge_.before_guard);
      if (std::ranges::all_of(sql_.Guards(reference),
                              [&](const std::string& query) { return Count(query) == 0; }))
        continue;
      throw Error(Code::kReferenced, "overwriting would remove or change a row that {} refers to",
                  reference.from_table)
          .Hint(std::string(kKeepHint));
    }
  }

  /// Where the count is needed beforehand.
  void CountRemoved() {
    const std::optional<RowLimit>& limit = request_.max_removed;
    // A DELETE may not count the rows that its own cascade took.
    if (!request_.delete_missing || !(request_.dry_run || limit || merge_.refers_to_itself)) return;
    const uint64_t going = receipt_.removed = Count(sql_.CountGoing());
    if (!limit ||
        !limit->IsExceededBy(going, limit->is_percentage ? Count(sql_.CountInScope()) : 0))
      return;
    throw Error(Code::kRefused,
                "--delete-missing would remove {}, more than --max-removed {}{} allows",
                Counted(going, "row"), limit->amount, limit->is_percentage ? "%" : "")
        .Hint("check that the source is complete");
  }

  void Remove(const std::string& statement) {
    if (!removes_) return;
    try {
      removed_ += Run(statement);
      receipt_.removed = std::max(receipt_.removed, removed_);
    } catch (const RowRefused& refused) {
      throw Error(Code::kReferenced, "a row that the source lacks cannot be removed: {}",
                  refused.refusal().reason)
          .Hint(std::string(kKeepHint));
    }
  }

  void Write(std::map<Action, uint64_t>& planned) {
    // A row can go only once those that point at it have been changed.
    const bool removes_twice = merge_.matches && merge_.refers_to_itself;
    Remove(removes_twice ? sql_.RemoveUnreferenced() : sql_.Remove());
    Apply(planned);
    if (IsDoomed()) return;
    if (removes_twice) Remove(sql_.RemoveAfterChanges());
    const bool may_have_cascaded = removes_twice && receipt_.removed + receipt_.deleted > 0 &&
                                   std::ranges::any_of(merge_.own_references, &Reference::cascades);
    if (const uint64_t differing =
            merge_.matches && (request_.verify || may_have_cascaded) ? CountDiffering() : 0) {
      if (may_have_cascaded) {
        throw Error(Code::kRefused, "deleting would cascade to {} of the source",
                    Counted(differing, "row"))
            .Hint(std::string(kKeepHint));
      }
      throw Error(Code::kMismatch, "--verify: the table differs from {} sent",
                  Counted(differing, "row"))
          .Hint(std::string(kChangedRowsHint));
    }
    RunUnlessDry(recipe_.after);
  }

  void Apply(std::map<Action, uint64_t>& planned) {
    std::vector<Action> actions = ActionsInOrder(merge_);
    std::erase_if(actions, [&](Action action) { return planned[action] == 0; });
    if (merge_.matches && !actions.empty())
      Run(database_.IndexScratch(sql_.changes().name, merge_.key));
    const bool digests = request_.verify && !merge_.matches;
    const Digest before =
        digests ? ReadDigest(database_, recipe_.destination, spec_.columns) : Digest();

    ChangeApplier applier(database_, sql_, actions, MostRefusals(request_));
    std::map<RowId, Refusal> refused = applier.Run();
    const bool is_settled = refused.size() + receipt_.refused.size() > MostRefusals(request_);
    if (!refused.empty() && !is_settled) {
      ForgetRefused(refused);
      if (!merge_.matches) planned[Action::kInsert] -= refused.size();
      if (merge_.matches) planned = CountActions();
      receipt_.deleted = planned[Action::kDelete];
    }
    receipt_.refused.merge(refused);
    if (is_settled) return;
    receipt_.flagged_out = applier.Applied(Action::kDelete);
    // What a trigger kept out.
    for (const Action action : {Action::kInsert, Action::kUpdate}) {
      receipt_.skipped += planned[action] - std::min(planned[action], applier.Applied(action));
    }
    if (!digests) return;
    const Digest sent = ReadDigest(database_, sql_.rows().name, spec_.columns);
    RequireSameRows(sent, ReadDigest(database_, recipe_.destination, spec_.columns) - before,
                    kChangedRowsHint);
  }

  /// Takes the rows out of the table that they were applied from.
  void ForgetRefused(const std::map<RowId, Refusal>& refused) {
    for (const auto& some : std::views::keys(refused) | std::views::chunk(kIdsAtOnce)) {
      Run(fmt::format("DELETE FROM {} WHERE {} IN ({})", sql_.origin(), SqlName(kRowIdColumn),
                      fmt::join(some, ", ")));
    }
  }

  /// After the merge: the rows, other than refused ones, that the table does not have as sent.
  uint64_t CountDiffering() {
    Run("DELETE FROM " + sql_.changes().name);
    Run(sql_.Classify());
    return std::ranges::count_if(database_.ReadIntegers(sql_.Pending()),
                                 [&](RowId id) { return !receipt_.refused.contains(id); });
  }

  Database& database_;
  const Recipe& recipe_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  const MergeSql sql_;
  const Merge& merge_;
  Digest sent_;
  /// Null where tasks have staged the rows.
  std::unique_ptr<RowFeed> feed_;
  std::optional<KnownRows> known_;
  uint64_t rows_ = 0;  ///< In the scratch table.

  bool removes_ = merge_.removal != Removal::kNone;
  uint64_t removed_ = 0;
  Receipt receipt_;
};

}  // namespace

std::unique_ptr<Load> BeginMerge(Database& database, const Recipe& recipe, const LoadSpec& spec,
                                 const ExportRequest& request) {
  return std::make_unique<MergeLoad>(database, recipe, spec, request, std::nullopt);
}

std::unique_ptr<Load> MergeStaged(Database& database, const Recipe& recipe, const LoadSpec& spec,
                                  const ExportRequest& request, const Digest& sent) {
  return std::make_unique<MergeLoad>(database, recipe, spec, request, sent);
}

bool CanCompareOnClient(const Merge& merge, const LoadSpec& spec, const ExportRequest& request) {
  // Each of these needs every row on the server, or could take away one that was left out.
  const bool needs_all = merge.removal != Removal::kNone || merge.refers_to_itself ||
                         !spec.bookkeeping.empty() || !spec.order_by.empty() ||
                         !spec.added.empty() || request.verify || spec.careful ||
                         spec.method_failed || spec.on_cluster;
  return request.MatchesByKey() && merge.key_is_unique && !needs_all &&
         std::ranges::none_of(spec.columns, &TargetColumn::respells);
}

bool CanUpsertAtOnce(const Table& table, const Merge& merge, const LoadSpec& spec,
                     const ExportRequest& request) {
  // Each of these needs to know what becomes of each row, or that rows go in a certain order.
  const bool needs_steps = merge.removal != Removal::kNone || merge.refers_to_itself ||
                           !request.delete_flag.empty() || !spec.scope.empty() || request.verify ||
                           request.changes || spec.on_cluster || !spec.added.empty();
  // The statement makes a whole new row even where it then updates, so no default may be worked
  // out.
  const auto is_settled = [&](const TargetColumn& column) {
    return std::ranges::contains(spec.columns, column.name, &TargetColumn::name) ||
           column.generated || (column.nullable && !column.has_default);
  };
  return request.mode == Mode::kUpsert && !needs_steps && !table.is_indirect &&
         std::ranges::is_permutation(merge.key, table.primary_key) &&
         spec.columns.size() > merge.key.size() && std::ranges::all_of(table.columns, is_settled);
}

std::vector<std::string> DescribeMerge(const Database& database, const Recipe& recipe,
                                       const LoadSpec& spec, const ExportRequest& request) {
  ExportRequest real = request;
  real.dry_run = false;
  const MergeSql sql(database, recipe, spec, real);
  const Merge& merge = sql.merge();
  std::vector<std::string> statements = sql.CreateScratchTables();
  statements.push_back(merge.lock);
  if (merge.upserts_at_once) {
    statements.push_back(database.UpsertStatement(sql.AtOnce()));
    return statements;
  }
  if (merge.matches) statements.push_back(sql.Classify());
  if (merge.removal != Removal::kNone) statements.push_back(sql.Remove());
  for (const Action action : ActionsInOrder(merge)) {
    const bool can_happen = action == Action::kInsert   ? merge.inserts
                            : action == Action::kUpdate ? merge.matches
                                                        : !request.delete_flag.empty();
    if (can_happen)
      statements.push_back(merge.streams ? recipe.bulk_statement : sql.Apply(action, ""));
  }
  return statements;
}

}  // namespace wharf
