#include "engine/incremental_run.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/strings.h"
#include "engine/change_finder.h"
#include "engine/follower.h"
#include "engine/tracker.h"
#include "types/names.h"
#include "types/row_hash.h"

namespace wharf {
namespace {

/// Stored positions are found by this name, so how it is made must never change. The target has its
/// say by being where the position is kept.
std::string DefaultName(const Source& source, const ExportRequest& request,
                        const std::string& table) {
  std::vector<std::string> parts = {source.provenance().identity,
                                    table,
                                    FoldCase(request.track),
                                    request.where,
                                    request.since,
                                    request.until,
                                    request.time_column};
  for (const auto& [key, value] : request.partition)
    parts.push_back(fmt::format("{}={}", key, value));
  for (std::string& part : parts) part = PercentEncode(part);
  constexpr size_t kLongestStem = 60;
  std::string stem = table.empty() ? source.BaseName() : table;
  std::erase_if(stem, [](char c) { return !IsLetter(c) && !IsDigit(c) && c != '_' && c != '.'; });
  return fmt::format("{}-{:016x}", stem.empty() ? "rows" : stem.substr(0, kLongestStem),
                     HashText(Join(parts, " ")));
}

/// The source's columns that tell its rows apart; none if that is not known.
std::vector<size_t> KeyOf(const Source& source, const Mapping& mapping,
                          std::span<const std::string> target_key) {
  std::vector<size_t> key;
  for (const MappedColumn& column : mapping.columns) {
    if (column.is_key) key.push_back(column.source_index);
  }
  if (!key.empty()) return key;
  const NameIndex names(source.schema());
  for (const std::string& name : source.provenance().primary_key)
    key.push_back(names.Find(name).value_or(0));
  if (!key.empty()) return key;
  for (const MappedColumn& column : mapping.columns) {
    if (column.existing && std::ranges::contains(target_key, column.existing->name))
      key.push_back(column.source_index);
  }
  return key.size() == target_key.size() ? key : std::vector<size_t>();
}

/// Whether a stored position is one of the table that the store's sink has opened.
bool IsOfSubject(const std::string& text, const PositionStore& store) {
  try {
    return Position::FromText(text, "").table == store.Subject();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

PositionStore& PositionsOf(Sink& sink) {
  if (PositionStore* const store = sink.Positions()) return *store;
  throw Error(Code::kUsage, "{} cannot keep a position with its rows", sink.Name())
      .Hint("an incremental export goes to a table, or to a folder, which ends in a slash");
}

void VoidPositions(Sink& sink, const ExportRequest& request) {
  const bool is_scoped =
      !request.replace_where.empty() || !request.partition.empty() || request.HasTimeRange();
  const bool replaces =
      request.mode == Mode::kRecreate || (request.mode == Mode::kOverwrite && !is_scoped);
  PositionStore* const store = sink.Positions();
  if (!replaces || store == nullptr) return;
  store->Void([&](const std::string& text) { return IsOfSubject(text, *store); });
}

IncrementalRun::IncrementalRun(const Source& source, const ExportRequest& request, Sink& sink,
                               int64_t& moved_at, IncrementLessons& lessons, Progress& progress)
    : store_(PositionsOf(sink)),
      name_(request.position_name.empty() ? DefaultName(source, request, store_.Subject())
                                          : request.position_name),
      setting_{source, request, position_, store_, sink.Name() + '\n' + name_, lessons, progress} {
  const std::optional<std::string> text = store_.Claim(name_);
  if (text && !request.reset) Load(*text, moved_at);
  if (!request.changes) RequireFit(sink.Name());
}

IncrementalRun::IncrementalRun(const Source& source, const ExportRequest& request, Sink& sink,
                               const std::string& starting_point, IncrementLessons& lessons,
                               Progress& progress)
    : store_(PositionsOf(sink)),
      position_(starting_point.empty() ? Position() : Position::FromText(starting_point, "")),
      setting_{source, request, position_, store_, "", lessons, progress, true} {}

void IncrementalRun::Load(const std::string& text, int64_t& moved_at) {
  position_ = Position::FromText(text, name_);
  has_position_ = true;
  // A source that was opened before the last run ended may be older than what that one delivered.
  const Provenance& source = setting_.source.provenance();
  const int64_t saved_at = position_.saved_at.time_since_epoch().count();
  if (position_.saved_at >= std::chrono::floor<std::chrono::microseconds>(source.opened_at) &&
      std::exchange(moved_at, saved_at) != saved_at)
    throw PositionMoved();
  if (position_.table != store_.Subject() || position_.column.empty() != setting_.request.changes) {
    throw Error(Code::kRefused, "the position {} is that of an export to {} with {}", Quoted(name_),
                position_.table.empty() ? "this folder" : Quoted(position_.table),
                position_.column.empty() ? "--changes" : "--track")
        .Hint("choose another --name, or pass --reset");
  }
}

void IncrementalRun::RequireFit(const std::string& target) {
  const ExportRequest& request = setting_.request;
  const auto has_rows = [&] { return store_.Count({.rows = 1}) > 0; };
  if (!has_position_) {
    if (request.MatchesByKey() || request.reset || !request.start_at.empty() || !has_rows()) return;
    throw Error(Code::kRefused,
                "{} has rows but no position for this export, so appending could double them",
                target)
        .Hint(request.follows_increments
                  ? "empty the target, or choose a mode that replaces or matches rows"
                  : "pass --start-at with the first value that it lacks; wharf state lists the "
                    "positions that it has, for --name");
  }
  if (position_.witness.rows == 0 || store_.Holds(position_.evidence) || HasWitness()) return;
  const std::string reached = position_.ValueText().value_or("");
  if (!request.MatchesByKey() && has_rows()) {
    throw Error(
        Code::kRefused,
        "{} lacks rows that it had at the position {}, as it would after a restore from backup",
        target, reached)
        .Hint("empty it, or pass --reset with --start-at for the first value that it lacks");
  }
  notes_.push_back(fmt::format(
      "the target has lost rows that it had at the position {}, so the export started over",
      reached));
  position_ = {};
  has_position_ = false;
}

bool IncrementalRun::HasWitness() {
  const ExportRequest& request = setting_.request;
  // `--start-at` says that the target has rows from elsewhere.
  const bool could_double =
      !request.MatchesByKey() && request.start_at.empty() && !position_.witness.column.empty();
  Census census = position_.witness;
  if (could_double) ++census.rows;
  const uint64_t rows = store_.Count(census);
  if (rows > position_.witness.rows) FindRowsAhead();
  return rows >= position_.witness.rows;
}

Census IncrementalRun::RowsPast(const Mark& value, Int128 step) const {
  return {position_.witness.column, position_.witness.axis, {value.whole + step, value.fraction}};
}

void IncrementalRun::FindRowsAhead() {
  if (!position_.value) return;
  const Mark reached = *position_.value;
  for (const auto& [name, text] : store_.List()) {
    // They are those of another export.
    if (name != name_ && IsOfSubject(text, store_)) return;
  }
  const uint64_t from_position = store_.Count(RowsPast(reached, 0));
  // A column of days takes a second later for the same day.
  constexpr Int128 kDay = 86'400;
  for (const Int128 step : {Int128{1}, kDay}) {
    const uint64_t rows = store_.Count(RowsPast(reached, step));
    if (rows == 0 || rows == from_position) continue;
    rows_ahead_ = rows;
    step_ = step;
    return;
  }
}

void IncrementalRun::RefuseOverlap(const Position& next) {
  if (rows_ahead_ == 0 || !next.value || next.value == position_.value) return;
  // One more than there can be, so that a store which takes it at its word does not pass.
  Census still_ahead = RowsPast(*next.value, step_);
  still_ahead.rows = rows_ahead_ + 1;
  if (store_.Count(still_ahead) == rows_ahead_) return;
  throw Error(Code::kRefused,
              "the target has rows past the position {} that this export has not sent, so "
              "appending could double them",
              position_.ValueText().value_or(""))
      .Hint(
          "if it was loaded by other means, run once with --reset and --start-at for the first "
          "value that it lacks; if others add rows of their own, keep --start-at in the command");
}

Increment& IncrementalRun::Begin(const Mapping& mapping, std::span<const std::string> target_key) {
  increment_ = setting_.request.follows_increments ? FollowIncrements(setting_)
               : setting_.request.changes
                   ? FindChanges(setting_)
                   : Track(setting_, mapping, KeyOf(setting_.source, mapping, target_key));
  return *increment_;
}

PositionReport IncrementalRun::Save(const Outcome& outcome, std::vector<std::string>& notes) {
  notes.append_range(notes_);
  Position next = increment_->Conclude(outcome, notes);
  RefuseOverlap(next);
  next.table = store_.Subject();
  next.source = MaskSecrets(setting_.source.provenance().identity);
  next.evidence = outcome.written > 0 ? store_.Evidence() : position_.evidence;
  next.saved_at = position_.saved_at;
  const bool has_news =
      !has_position_ || next != position_ || outcome.written + outcome.receipt.deleted > 0;
  next.saved_at = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
  if (has_news && !setting_.request.dry_run) store_.Save(next.ToText());
  return {name_, next.column, position_.ValueText(), next.ValueText()};
}

}  // namespace wharf
