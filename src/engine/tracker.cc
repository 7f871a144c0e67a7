#include "engine/tracker.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "engine/logbook.h"
#include "engine/row_filter.h"
#include "engine/sent_rows.h"
#include "engine/settled_files.h"
#include "engine/tracked_column.h"
#include "engine/when.h"
#include "types/calendar.h"
#include "types/mapped_scan.h"
#include "types/time_expression.h"

namespace wharf {

WHARF_PACKS(SentRows::Encounter, it.mark, it.index, it.row)

namespace {

/// How many of a database's last rows are watched for others that commit among them.
constexpr size_t kTrailingRows = 10'000;
/// The index of a column that the source no longer has.
constexpr size_t kAbsent = SIZE_MAX;
/// Stands in a position for the hash of a key that was sent, and then found deleted.
constexpr uint64_t kDeleted = 0;

std::optional<Mark> Least(const std::optional<Mark>& a, const std::optional<Mark>& b) {
  return a && b ? std::min(a, b) : std::max(a, b);
}

std::optional<Mark> StartOf(const ExportRequest& request, Axis axis) {
  if (request.start_at.empty()) return std::nullopt;
  const TimeZone zone(request.time_zone);
  const std::optional<Mark> start =
      axis == Axis::kNumber ? ParseMark(request.start_at, axis)
                            : ParseTimeExpression(request.start_at, request.now, zone)
                                  .transform([&](const TimePoint& point) {
                                    return Mark::At(point.On(axis == Axis::kInstant, zone));
                                  });
  if (start) return start;
  throw Error(Code::kUsage, "--start-at takes {} here, not {}",
              axis == Axis::kNumber ? "a number" : "a time", Quoted(request.start_at));
}

std::optional<Mark> LookbackOf(const ExportRequest& request, const TrackedColumn& column) {
  const std::string& text = request.lookback;
  if (text.empty()) return std::nullopt;
  const bool is_number = column.axis() == Axis::kNumber;
  std::optional<Mark> distance;
  if (is_number) {
    distance = ParseMark(text, Axis::kNumber);
  } else if (const auto duration =
                 ParseDuration(IsDigit(text.back()) && column.holds_days() ? text + "d" : text)) {
    distance = Mark::At(
        {duration->count() / 1000, static_cast<int32_t>(duration->count() % 1000 * 1'000'000)});
  }
  if (distance && distance->whole >= 0) return distance;
  throw Error(Code::kUsage, "--lookback takes {} here, not {}",
              is_number ? "a number" : "a duration such as 2h", Quoted(text));
}

/// What one batch has shown, for the position.
struct Sighting {
  std::string file;
  Mark highest;
  std::vector<SentRows::Encounter> encounters;
  uint64_t waiting = 0;
  uint64_t late = 0;
  /// The rows taken that tie with the position.
  uint64_t at_last = 0;
  /// Of those and the late ones.
  std::optional<Mark> lowest_late;
};
WHARF_PACKS(Sighting, it.file, it.highest, it.encounters, it.waiting, it.late, it.at_last,
            it.lowest_late)

class Tracker : public Increment {
 public:
  Tracker(const IncrementSetting& setting, const Mapping& mapping, std::vector<size_t> key)
      : setting_(setting),
        request_(setting.request),
        last_(setting.position),
        resources_(Resources::For(request_)),
        source_(setting.source, request_, last_,
                !request_.lookback.empty() || setting.lessons.resend_from),
        columns_(source_, request_, setting.progress),
        column_(source_, columns_, columns_.Require("track", request_.track), last_.axis),
        gate_(columns_, request_),
        hashes_key_(!key.empty() && !request_.MatchesByKey()),
        hashed_(hashes_key_
                    ? std::move(key)
                    : std::ranges::to<std::vector>(
                          mapping.columns | std::views::transform(&MappedColumn::source_index))),
        floor_(last_.value ? last_.floor : Least(last_.floor, StartOf(request_, column_.axis()))),
        sent_(last_.window),
        window_(source_.provenance().is_database ? kTrailingRows : 1, resources_.sink_bytes) {
    RequireSameColumn();
    const NameIndex names(source_.schema());
    for (const std::string& name : last_.hashed_columns) {
      last_hashed_.push_back(names.FindExactly(name).value_or(kAbsent));
    }
    if (const auto distance = LookbackOf(request_, column_); distance && last_.value)
      resend_from_ = *last_.value - *distance;
    resend_from_ = Least(resend_from_, setting.lessons.resend_from);
    if (floor_ && column_.is_native()) {
      source_.SetBound({.field = column_.source_index(),
                        .axis = column_.axis(),
                        .least = std::min(*floor_, resend_from_.value_or(*floor_)),
                        .keeps_nulls = true});
    }
    if (request_.when.empty()) return;
    gate_.AddSql("when", WhenAsSql(request_.when));
    FindOut(source_.logbook(), cutoff_, [this] { FindCutoff(); });
  }

  const Source& source() const override { return source_; }
  bool PassesOverUnchanged() const override { return false; }

  void Prepare(const Plan& plan, LoadSpec& spec) override {
    const auto stored =
        std::ranges::find(plan.columns, column_.source_index(), &ColumnPlan::source_index);
    if (stored != plan.columns.end() && stored->role == MappedColumn::Role::kValue &&
        !stored->restyle && (stored->target.type.IsNumber() || stored->target.type.IsDate()))
      target_column_ = stored->target.name;
    if (floor_) {
      spec.expected_rows = 0;
      spec.source_bytes.reset();
    }
  }

  void Want(std::vector<bool>& wanted) const override {
    wanted[column_.source_index()] = true;
    for (const size_t index : hashed_) wanted[index] = true;
    for (const size_t index : last_hashed_) {
      if (index != kAbsent) wanted[index] = true;
    }
  }

  Delivery Sift(Batch& batch) override {
    const std::vector<Mark> marks = column_.Read(batch);
    if (marks.empty()) return {0, [] {}};
    Choice choice = Choose(batch, marks);
    std::optional<TrailingWindow::Rows> watched = Watch(batch, marks, choice.watched);
    choice.file = batch.source;
    choice.highest = std::ranges::max(marks);
    batch.Keep(choice.taken);
    return {watched ? watched->Bytes() : 0, [this, sighting = static_cast<Sighting&&>(choice),
                                             watched = std::move(watched)] mutable {
              setting_.is_task ? sightings_.push_back(std::move(sighting)) : Note(sighting);
              if (watched) window_.Add(std::move(*watched));
            }};
  }

  std::string Summarize() override {
    std::optional<Mark> floor;
    return Pack(sightings_, window_.Finish(floor));
  }

  void Absorb(const std::string& summary) override {
    std::vector<Sighting> sightings;
    Window window;
    Unpack(summary, sightings, window);
    for (const Sighting& sighting : sightings) Note(sighting);
    for (const auto& [mark, hashes] : window) {
      for (const uint64_t hash : hashes) window_.Add(mark, hash);
    }
  }

  bool Confirm() override {
    IncrementLessons& lessons = setting_.lessons;
    const size_t known = lessons.further_copies.size() + lessons.edited.size();
    if (request_.MatchesByKey() && !request_.order_by.empty() &&
        Least(resend_from_, lowest_late_) != resend_from_) {
      lessons.resend_from = lowest_late_;
      return false;
    }
    lessons.further_copies.insert(further_copies_.begin(), further_copies_.end());
    if (WatchesKeys()) RefuseRestart();
    // In a file, a row that is gone has been rotated away. In a database it may have been edited.
    const bool may_be_edited = source_.provenance().is_database && !last_.hashes_key;
    sent_.ForEachMissing([&](const Mark& mark, uint64_t hash, const SentRows::Group& group) {
      // An upsert must send a row again that comes back.
      if (request_.MatchesByKey()) return;
      if (may_be_edited && group.strangers > 0) TakeForEdit(mark, group);
      if (!may_be_edited && last_hashed_ == hashed_)
        window_.Add(mark, WatchesKeys() ? kDeleted : hash);
    });
    return lessons.further_copies.size() + lessons.edited.size() == known;
  }

  Position Conclude(const Outcome& outcome, std::vector<std::string>& notes) override {
    const Schema& schema = source_.schema();
    Position next = {.column = schema[column_.source_index()].name,
                     .value = last_.value,
                     .floor = floor_,
                     .hashes_key = hashes_key_};
    next.window = window_.Finish(next.floor);
    if (!next.window.empty())
      next.value = std::max(next.value, std::optional(next.window.rbegin()->first));
    if (next.value || next.floor) next.axis = column_.axis();
    for (const size_t index : hashed_) next.hashed_columns.push_back(schema[index].name);
    if (next.window.empty() && !source_.provenance().is_database) {
      next.window = last_.window;
      next.hashed_columns = last_.hashed_columns;
      next.hashes_key = last_.hashes_key;
    }
    source_.Record(next);
    next.witness = Witness(next, outcome);
    if (late_ > 0)
      notes.push_back(
          fmt::format("took {} that came in behind the position", Counted(late_, "row")));
    if (!next.value && floor_)
      notes.push_back(fmt::format("no row has reached {}, where the export starts",
                                  MarkText(*floor_, column_.axis())));
    if (cutoff_) {
      notes.push_back(fmt::format("--when holds back {}, from {} on", Counted(waiting_, "row"),
                                  MarkText(*cutoff_, column_.axis())));
    }
    return next;
  }

 private:
  /// What becomes of the rows of a batch.
  struct Choice : Sighting {
    std::vector<uint32_t> taken;
    /// Those from the floor on that have been sent, once this run has.
    std::vector<uint32_t> watched;
  };

  /// In source order.
  void Note(const Sighting& sighting) {
    source_.NoteRead(sighting.file, sighting.highest);
    if (sighting.waiting > 0) source_.NoteWaiting(sighting.file);
    highest_ = std::max(highest_, std::optional(sighting.highest));
    waiting_ += sighting.waiting;
    late_ += sighting.late;
    taken_at_last_ += sighting.at_last;
    lowest_late_ = Least(lowest_late_, sighting.lowest_late);
    for (const SentRows::Encounter& encounter : sighting.encounters) {
      if (!sent_.Count(encounter) && !request_.MatchesByKey())
        further_copies_.push_back(encounter.row);
    }
  }

  void RequireSameColumn() const {
    const std::string& name = source_.schema()[column_.source_index()].name;
    if (!last_.axis || (FoldCase(last_.column) == FoldCase(name) && last_.axis == column_.axis()))
      return;
    throw Error(Code::kRefused, "the position was reached in {}, which {}", Quoted(last_.column),
                last_.column == name ? "had another type" : "is not the column of --track")
        .Hint("pass --reset, with --start-at for the first value that the target lacks");
  }

  /// Whether it appends a whole table by its numbered key. A row that is gone has then been
  /// deleted, and one that gets its number later would pass for it.
  bool WatchesKeys() const {
    const Provenance& source = source_.provenance();
    return source.is_database && !source.primary_key.empty() && request_.where.empty() &&
           !request_.HasTimeRange() && hashes_key_ && last_.hashes_key && hashed_ == last_hashed_ &&
           hashed_ == std::vector{column_.source_index()} && column_.axis() == Axis::kNumber;
  }

  [[noreturn]] void RefuseReuse(const std::string& finding) const {
    throw Error(Code::kAmbiguous, "{}, so new rows cannot be told from those that were sent",
                finding)
        .At({.column = last_.column})
        .Hint("pass --reset, with --start-at for the first value whose row the target lacks");
  }

  /// Rows below the floor are not read, so a numbering that has started again shows only in that
  /// the table has rows, and none from the floor on.
  void RefuseRestart() const {
    if (last_.window.size() < kTrailingRows || highest_ >= floor_) return;
    ScanOptions options = {std::vector<bool>(source_.schema().size()), resources_.batch_bytes};
    options.wanted[column_.source_index()] = true;
    ForEachBatch(*setting_.source.OpenScan(options), [&](const Batch& batch) {
      if (batch.rows > 0) {
        RefuseReuse(fmt::format("the keys of the source have fallen far behind the position {}",
                                last_.ValueText().value_or("")));
      }
      return true;
    });
  }

  static std::vector<Column> Select(const Batch& batch, std::span<const size_t> columns,
                                    std::span<const uint32_t> rows) {
    std::vector<Column> selected;
    for (const size_t index : columns)
      selected.push_back(index == kAbsent            ? Column({}, rows.size())
                         : rows.size() == batch.rows ? batch.columns[index]
                                                     : batch.columns[index].Take(rows));
    return selected;
  }

  /// Which rows an earlier run has sent.
  std::vector<bool> Recognize(const Batch& batch, std::span<const Mark> marks, Choice& choice) {
    std::vector<bool> was_sent(marks.size());
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < marks.size() && !last_.window.empty(); ++row) {
      if (marks[row] >= floor_ && marks[row] <= last_.value) rows.push_back(row);
    }
    if (rows.empty()) return was_sent;
    // Records leave out the members that are NULL.
    const bool has_records =
        source_.schema()[column_.source_index()].type.notation != Notation::kPlain;
    if (const auto lost = std::ranges::find(last_hashed_, kAbsent);
        lost != last_hashed_.end() && !has_records) {
      if (request_.MatchesByKey()) return was_sent;
      throw Error(Code::kRefused,
                  "the source has lost {}, by which the position knows its last rows",
                  Quoted(last_.hashed_columns[lost - last_hashed_.begin()]))
          .Hint("pass --reset, with --start-at for the first value that the target lacks");
    }
    const std::vector<uint64_t> hashes = LastingHashes(Select(batch, last_hashed_, rows));
    const IncrementLessons& lessons = setting_.lessons;
    for (size_t i = 0; i < rows.size(); ++i) {
      const RowId id = batch.first_id + rows[i];
      const auto encounter = sent_.Find(marks[rows[i]], hashes[i], id);
      if (encounter && !encounter->index && last_.window.at(encounter->mark).front() == kDeleted) {
        RefuseReuse(fmt::format("the key {} was deleted from the source and is in use again",
                                MarkText(encounter->mark, column_.axis())));
      }
      if (!encounter || lessons.further_copies.contains(id)) continue;
      was_sent[rows[i]] = encounter->index || lessons.edited.contains(marks[rows[i]]);
      choice.encounters.push_back(*encounter);
    }
    return was_sent;
  }

  Choice Choose(const Batch& batch, std::span<const Mark> marks) {
    Choice choice;
    const std::vector<bool> was_sent = Recognize(batch, marks, choice);
    for (uint32_t row = 0; row < marks.size(); ++row) {
      const Mark& mark = marks[row];
      const bool is_watched = !floor_ || mark >= *floor_;
      const bool is_new = is_watched && !was_sent[row];
      const bool is_due = is_new || (resend_from_ && mark >= *resend_from_);
      const bool waits = is_due && cutoff_ && mark >= *cutoff_;
      if (waits) ++choice.waiting;
      if (is_due && !waits) choice.taken.push_back(row);
      if (is_watched && !(is_new && waits)) choice.watched.push_back(row);
      if (!is_new || waits || mark > last_.value) continue;
      ++(mark == last_.value ? choice.at_last : choice.late);
      choice.lowest_late = Least(choice.lowest_late, mark);
    }
    return choice;
  }

  std::optional<TrailingWindow::Rows> Watch(const Batch& batch, std::span<const Mark> marks,
                                            std::span<const uint32_t> rows) const {
    if (rows.empty()) return std::nullopt;
    std::vector<Mark> watched(rows.size());
    std::ranges::transform(rows, watched.begin(), [&](uint32_t row) { return marks[row]; });
    return TrailingWindow::Rows(std::move(watched), Select(batch, hashed_, rows));
  }

  /// Rows go in the order of their marks, up to the first that `--when` holds back.
  void FindCutoff() {
    ScanOptions options = {std::vector<bool>(source_.schema().size()), resources_.batch_bytes};
    Want(options.wanted);
    gate_.Want(options.wanted);
    std::optional<Mark> cutoff;
    setting_.progress.StartPass(Progress::Phase::kSurveying);
    RunPipeline(*source_.OpenScan(options), resources_, [&](Batch batch) {
      const std::vector<Mark> marks = column_.Read(batch);
      const std::vector<uint32_t> due = Choose(batch, marks).taken;
      batch.Keep(due);
      std::optional<Mark> first;
      const RowFilter::Verdicts verdicts = gate_.Judge(batch);
      for (size_t i = 0; i < due.size(); ++i) {
        if (verdicts.rows[i] == RowFilter::Verdict::kFails) first = Least(first, marks[due[i]]);
      }
      return Delivery{0, [&cutoff, first] { cutoff = Least(cutoff, first); }};
    });
    cutoff_ = cutoff;
  }

  /// A value that one row had, and has, serves as its key.
  void TakeForEdit(const Mark& mark, const SentRows::Group& group) {
    if (group.hashes.size() == 1 && group.strangers == 1 && !column_.holds_days()) {
      setting_.lessons.edited.insert(mark);
      return;
    }
    throw Error(Code::kAmbiguous,
                "rows at {} have changed since they were sent, and without a key they cannot be "
                "told from new ones",
                MarkText(mark, column_.axis()))
        .At({.column = last_.column})
        .Hint("name a key with --key, and run once with --mode upsert --lookback 0");
  }

  /// Rows that the target is sure to have.
  Census Witness(const Position& next, const Outcome& outcome) const {
    const Receipt& receipt = outcome.receipt;
    if (outcome.written + receipt.deleted == 0 && (last_.value || receipt.unchanged == 0))
      return last_.witness;
    Census at_position = {target_column_, column_.axis(), next.value.value_or(Mark()), 0};
    const auto ties = next.window.find(at_position.least);
    if (ties != next.window.end() && !target_column_.empty())
      at_position.rows = ties->second.size();
    Census all;
    if (!request_.MatchesByKey()) {
      const bool stays = next.value == last_.value;
      if (stays) at_position.rows = std::min(at_position.rows, taken_at_last_);
      at_position.rows -= std::min(at_position.rows, outcome.rejected + receipt.skipped);
      if (stays && last_.witness.least == at_position.least && !last_.witness.column.empty())
        at_position.rows += last_.witness.rows;
      all.rows = outcome.written + (last_.witness.column.empty() ? last_.witness.rows : 0);
    }
    if (at_position.rows > 0) at_position.rows = setting_.store.Count(at_position);
    if (at_position.rows > 0) return at_position;
    // A count of all rows is the last resort, since removing old ones would break it.
    if (!request_.MatchesByKey() && !last_.witness.column.empty()) return last_.witness;
    all.rows = setting_.store.Count(all);
    return all;
  }

  const IncrementSetting& setting_;
  const ExportRequest& request_;
  const Position& last_;
  Resources resources_;
  UnsettledSource source_;
  TestedColumns columns_;
  TrackedColumn column_;
  RowFilter gate_;
  bool hashes_key_;
  std::vector<size_t> hashed_;
  std::vector<size_t> last_hashed_;
  std::string target_column_;

  std::optional<Mark> floor_;
  std::optional<Mark> resend_from_;
  std::optional<Mark> cutoff_;
  std::optional<Mark> lowest_late_;
  /// Of the rows read.
  std::optional<Mark> highest_;

  SentRows sent_;
  TrailingWindow window_;
  std::vector<RowId> further_copies_;
  /// Of a task.
  std::vector<Sighting> sightings_;
  uint64_t waiting_ = 0;
  uint64_t late_ = 0;
  uint64_t taken_at_last_ = 0;
};

}  // namespace

std::unique_ptr<Increment> Track(const IncrementSetting& setting, const Mapping& mapping,
                                 std::vector<size_t> key) {
  return std::make_unique<Tracker>(setting, mapping, std::move(key));
}

}  // namespace wharf
