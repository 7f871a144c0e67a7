#include "engine/change_finder.h"

#include <fcntl.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "base/cancel.h"
#include "base/random_id.h"
#include "base/settings.h"
#include "base/strings.h"
#include "engine/batch_converter.h"
#include "engine/fingerprint_sorter.h"
#include "engine/row_filter.h"
#include "engine/when.h"
#include "types/row_hash.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kUnknown = Fingerprint::kUnknown;
/// About this many unchanged rows are sent all the same, to see that the target has them.
constexpr uint64_t kProbes = 100;

fs::path RecordFolder() { return HomeFolder() / "changes"; }
std::string RecordPrefix(const std::string& identity) {
  return fmt::format("{:016x}-", HashText(identity));
}

/// Those that failed runs of an export have left, which is all but the one that is `kept`.
void RemoveChangeRecords(const std::string& identity, const std::string& kept) {
  const std::string prefix = RecordPrefix(identity);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(RecordFolder(), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name != prefix + kept) fs::remove(entry.path(), ignored);
  }
}

uint64_t SignatureOf(const Plan& plan, const ExportRequest& request) {
  std::string text = fmt::format("record 1 {} {} {} {}", std::to_underlying(request.mode),
                                 request.delete_missing, request.replace_where, request.order_by);
  // A record knows only the keys of its own scope.
  text += fmt::format("\n{}\n{}\n{}", request.since, request.until, request.time_column);
  for (const auto& [key, value] : request.partition) text += fmt::format("\n{}={}", key, value);
  for (const ColumnPlan& column : plan.columns) {
    text += fmt::format("\n{} {} {} {}", column.target.name, column.target.type.Name(),
                        column.target.type.scale, column.is_key);
  }
  return HashText(text);
}

class ChangeFinder : public Increment {
 public:
  explicit ChangeFinder(const IncrementSetting& setting)
      : setting_(setting),
        request_(setting.request),
        memory_(Resources::For(request_).sink_bytes),
        columns_(setting.source, request_, setting.progress),
        gate_(columns_, request_),
        sorter_(memory_),
        rows_before_(setting.store.Count({})) {
    if (!request_.when.empty()) gate_.AddSql("when", WhenAsSql(request_.when));
  }

  ~ChangeFinder() override {
    std::error_code left_for_next_run;
    if (!is_concluded_ || token_.empty()) fs::remove(path_, left_for_next_run);
  }

  const Source& source() const override { return setting_.source; }
  bool PassesOverUnchanged() const override { return true; }
  void Want(std::vector<bool>& wanted) const override { gate_.Want(wanted); }

  void Prepare(const Plan& plan, LoadSpec& spec) override {
    std::ranges::partition_copy(plan.columns, std::back_inserter(key_plan_),
                                std::back_inserter(value_plan_), &ColumnPlan::is_key);
    const uint64_t signature = SignatureOf(plan, request_);
    OpenLastRecord(signature, plan.creates);
    seed_ = last_ ? last_->seed() : std::random_device()();
    writer_.emplace(CreateFile(), signature, seed_);
    spec.samples_changes = true;
    if (!last_) return;
    probed_.insert(last_->changed_keys().begin(), last_->changed_keys().end());
    probed_below_ = last_->size() <= kProbes ? UINT64_MAX : UINT64_MAX / last_->size() * kProbes;
    spec.expected_unchanged = [this] { return probes_; };
    spec.expected_rows = 0;
  }

  Delivery Sift(Batch& batch) override {
    if (!request_.when.empty()) gate_.Sieve("", batch);
    const ConvertedBatch keys = ConvertBatch(batch, key_plan_, false);
    const bool lacks_keys = keys.rows < batch.rows || !batch.malformed.empty();
    if (lacks_keys && last_ && request_.delete_missing)
      throw RecordStale("the key of a row cannot be read");
    const std::vector<uint64_t> key_hashes = Hashes(keys.columns, keys.rows);
    const std::vector<uint64_t> row_hashes = HashValues(batch);
    std::vector<Fingerprint> prints(keys.rows);
    for (size_t i = 0; i < keys.rows; ++i)
      prints[i] = {key_hashes[i], row_hashes[keys.SourceRow(i)]};

    Buffer block =
        request_.delete_missing ? ChangeRecordWriter::PackKeys(key_hashes, keys.columns) : Buffer();
    std::vector<RowId> probes = last_
                                    ? DropUnchanged(keys, prints, last_->LookUp(key_hashes), batch)
                                    : std::vector<RowId>();
    const size_t bytes = block.capacity() + prints.size() * sizeof(Fingerprint);
    return {bytes, [this, block = std::move(block), prints = std::move(prints),
                    probes = std::move(probes)] {
              writer().AddKeys(block);
              sorter_.Add(prints);
              probes_.append_range(probes);
            }};
  }

  bool Confirm() override {
    const std::unordered_set<uint64_t>& repeated = setting_.lessons.repeated_keys;
    const size_t known = repeated.size();
    for (size_t range = 0; range < kKeyRanges; ++range) {
      ThrowIfStopRequested();
      writer().AddFingerprints(
          Merge(sorter_.Take(range), last_ ? last_->Range(range) : std::vector<Fingerprint>()));
      constexpr size_t kBytesPerKey = 32;
      if ((repeated.size() + vanished_.size()) * kBytesPerKey > memory_)
        throw RecordStale("too many keys are repeated or gone");
    }
    return repeated.size() == known;
  }

  void StageRemovals(Load& keys) override {
    if (vanished_.empty()) return;
    const bool found = last_->FindKeys(vanished_, [&](std::vector<Column> columns) {
      Findings findings;
      for (size_t i = 0; i < columns.size(); ++i)
        columns[i] = Convert(columns[i], key_plan_[i].target.type, {}, findings);
      if (!findings.invalid.empty()) throw RecordStale("its keys do not fit the table");
      keys.Stage(keys.Encode(columns), nullptr);
    });
    if (!found) throw RecordStale("the record of the last run is damaged");
  }

  void NoteRefused(const Batch& batch, uint32_t row) override {
    Batch one = batch;
    one.Keep(std::array{row});
    const ConvertedBatch key = ConvertBatch(one, key_plan_, false);
    refused_keys_.append_range(Hashes(key.columns, key.rows));
  }

  Position Conclude(const Outcome& outcome, std::vector<std::string>& notes) override {
    const Receipt& receipt = outcome.receipt;
    const uint64_t inserted = receipt.inserted.value_or(outcome.written);
    // The table may take keys for equal that are spelled differently, such as "a" and "A".
    const bool keys_collide = receipt.superseded > repeats_;
    const bool inserts_all_new = request_.mode == Mode::kUpsert && request_.delete_flag.empty();
    if (last_ && (keys_collide || (inserts_all_new && inserted + outcome.rejected < new_keys_)))
      throw RecordStale("the table has rows with keys that are new to the source");
    if (!why_all_.empty()) notes.push_back("compared all rows, because " + why_all_);
    if (keys_collide) {
      notes.emplace_back(
          "the table takes different keys of the source for equal, so the next run compares all "
          "rows too");
      token_.clear();
    }
    const std::vector<Column>& changed = receipt.changed_keys;
    writer().Finish(refused_keys_,
                    changed.empty() && last_
                        ? last_->changed_keys()
                        : Hashes(changed, changed.empty() ? 0 : changed.front().size));
    is_concluded_ = true;
    return {.witness = {.rows = rows_before_ + inserted -
                                std::min(rows_before_, receipt.removed + receipt.flagged_out)},
            .record = token_};
  }

  void Committed() override {
    std::error_code left_for_next_run;
    if (!setting_.position.record.empty())
      fs::remove(PathOf(setting_.position.record), left_for_next_run);
  }

 private:
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `Prepare` comes first.
  ChangeRecordWriter& writer() { return *writer_; }

  fs::path PathOf(const std::string& token) const {
    return RecordFolder() / (RecordPrefix(setting_.identity) + PercentEncode(token));
  }

  void OpenLastRecord(uint64_t signature, bool creates) {
    const Position& position = setting_.position;
    why_all_ = setting_.lessons.stale_record;
    if (position.record.empty() || creates || !why_all_.empty()) return;
    if (position.witness.rows != rows_before_) {
      why_all_ = fmt::format("the table has {}, and the last run left {}",
                             Counted(rows_before_, "row"), FormatCount(position.witness.rows));
      return;
    }
    last_ = ChangeRecord::Open(PathOf(position.record), signature, memory_);
    if (!last_)
      why_all_ = "this machine has no record of the last run with these columns and options";
  }

  File CreateFile() {
    if (request_.dry_run) return File::Temporary();
    std::error_code reported_by_open;
    fs::create_directories(RecordFolder(), reported_by_open);
    // The records hold keys.
    fs::permissions(RecordFolder(), fs::perms::owner_all, reported_by_open);
    RemoveChangeRecords(setting_.identity, setting_.position.record);
    path_ = PathOf(token_);
    try {
      return File::Open(path_, O_WRONLY | O_CREAT | O_EXCL);
    } catch (const Error& error) {
      throw Error(error).Hint(
          "--changes keeps a record there; set WHARF_HOME to a folder that can be written");
    }
  }

  std::vector<uint64_t> Hashes(std::span<const Column> columns, size_t rows) const {
    std::vector<uint64_t> hashes(rows, seed_);
    for (const Column& column : columns) MixIntoHashes(column, hashes);
    return hashes;
  }

  /// Of the values as the target gets them. A row with an invalid one is always sent.
  std::vector<uint64_t> HashValues(const Batch& batch) const {
    const ConvertedBatch values = ConvertBatch(batch, value_plan_, false);
    std::vector<uint64_t> hashes = Hashes(values.columns, values.rows);
    if (values.rows == batch.rows) return hashes;
    std::vector<uint64_t> by_row(batch.rows, kUnknown);
    for (size_t i = 0; i < values.rows; ++i) by_row[values.kept[i]] = hashes[i];
    return by_row;
  }

  bool IsUnchanged(const Fingerprint& print, uint64_t last_row) const {
    const std::unordered_set<uint64_t>& repeated = setting_.lessons.repeated_keys;
    return print.row == last_row && last_row != kUnknown &&
           (repeated.empty() || !repeated.contains(print.key));
  }

  /// Returns the ids that the probes have afterwards.
  std::vector<RowId> DropUnchanged(const ConvertedBatch& keys, std::span<const Fingerprint> prints,
                                   std::span<const uint64_t> last_rows, Batch& batch) const {
    std::vector<uint32_t> kept;
    std::vector<RowId> probes;
    for (uint32_t row = 0, i = 0; row < batch.rows; ++row) {
      const bool has_key = i < keys.rows && keys.SourceRow(i) == row;
      if (has_key && IsUnchanged(prints[i], last_rows[i])) {
        const uint64_t key = prints[i++].key;
        if (key >= probed_below_ && !probed_.contains(key)) continue;
        probes.push_back(batch.first_id + std::ssize(kept));
      } else if (has_key) {
        ++i;
      }
      kept.push_back(row);
    }
    batch.Keep(kept);
    return probes;
  }

  /// One fingerprint for each key that the target now has, from this run's and the last one's.
  std::vector<Fingerprint> Merge(std::span<const Fingerprint> now,
                                 std::span<const Fingerprint> before) {
    std::vector<Fingerprint> merged;
    merged.reserve(now.size());
    auto old = before.begin();
    const auto pass_vanished = [&](auto comes_first) {
      for (; old != before.end() && comes_first(old->key); ++old)
        request_.delete_missing ? vanished_.push_back(old->key) : merged.push_back(*old);
    };
    for (const auto& rows :
         now | std::views::chunk_by([](const auto& a, const auto& b) { return a.key == b.key; })) {
      const uint64_t key = rows.front().key;
      pass_vanished([&](uint64_t other) { return other < key; });
      const bool is_new = old == before.end() || old->key != key;
      const uint64_t last_row = is_new ? kUnknown : old++->row;
      new_keys_ += static_cast<uint64_t>(is_new);
      // Which of several rows wins is for the target to say, so it must get them all.
      repeats_ += rows.size() - 1;
      merged.push_back({key, rows.size() == 1 ? rows.front().row : kUnknown});
      if (rows.size() > 1 && std::ranges::any_of(rows, [&](const Fingerprint& print) {
            return IsUnchanged(print, last_row);
          }))
        setting_.lessons.repeated_keys.insert(key);
    }
    pass_vanished([](uint64_t) { return true; });
    return merged;
  }

  const IncrementSetting& setting_;
  const ExportRequest& request_;
  size_t memory_;
  TestedColumns columns_;
  RowFilter gate_;
  std::vector<ColumnPlan> key_plan_;
  std::vector<ColumnPlan> value_plan_;

  std::unique_ptr<ChangeRecord> last_;
  /// Why there is none, unless this is a first run.
  std::string why_all_;
  uint64_t seed_ = 0;
  std::unordered_set<uint64_t> probed_;
  uint64_t probed_below_ = 0;

  std::string token_ = RandomId();
  fs::path path_;
  std::optional<ChangeRecordWriter> writer_;
  bool is_concluded_ = false;

  FingerprintSorter sorter_;
  uint64_t rows_before_;
  std::vector<RowId> probes_;
  std::vector<uint64_t> vanished_;
  std::vector<uint64_t> refused_keys_;
  uint64_t new_keys_ = 0;
  uint64_t repeats_ = 0;
};

/// For a cluster, whose tasks cannot look rows up in the record on this machine.
class SendsAll : public Increment {
 public:
  explicit SendsAll(const IncrementSetting& setting)
      : setting_(setting),
        columns_(setting.source, setting.request, setting.progress),
        gate_(columns_, setting.request) {
    if (!setting.request.when.empty()) gate_.AddSql("when", WhenAsSql(setting.request.when));
  }

  const Source& source() const override { return setting_.source; }
  bool PassesOverUnchanged() const override { return true; }
  void Want(std::vector<bool>& wanted) const override { gate_.Want(wanted); }
  void Prepare(const Plan& /*plan*/, LoadSpec& /*spec*/) override {}
  bool Confirm() override { return true; }

  Delivery Sift(Batch& batch) override {
    if (!setting_.request.when.empty()) gate_.Sieve("", batch);
    return {0, [] {}};
  }

  Position Conclude(const Outcome& /*outcome*/, std::vector<std::string>& notes) override {
    notes.emplace_back("compared all rows, because a cluster keeps no record of the last run");
    return {};
  }

 private:
  const IncrementSetting& setting_;
  TestedColumns columns_;
  RowFilter gate_;
};

}  // namespace

std::unique_ptr<Increment> FindChanges(const IncrementSetting& setting) {
  if (!setting.request.cluster.empty()) return std::make_unique<SendsAll>(setting);
  return std::make_unique<ChangeFinder>(setting);
}

}  // namespace wharf
