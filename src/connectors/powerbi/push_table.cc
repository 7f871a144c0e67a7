#include "connectors/powerbi/push_table.h"

#include <nlohmann/json.hpp>

#include "base/cancel.h"
#include "base/strings.h"
#include "types/row_hash.h"

namespace wharf::powerbi {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchExtent, offset, size, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Journal, batches, hash, replaces, schema, is_incremental,
                                   positions, is_prepared, acknowledged, is_in_flight)

namespace {

using Json = nlohmann::json;

constexpr const char* kDatasetFile = "dataset";

Pacer::Time Now() {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

bool Replaces(const ExportRequest& request) { return request.mode != Mode::kAppend; }

}  // namespace

uint64_t Journal::Rows(size_t end) const {
  uint64_t rows = 0;
  for (size_t i = 0; i < std::min(end, batches.size()); ++i) rows += batches[i].rows;
  return rows;
}

PushTable::PushTable(const web::Address& address, const ExportRequest& request)
    : address_(address),
      request_(request),
      dataset_name_(
          fmt::format("powerbi://{}/{}", PercentDecode(address.host), address.path.front())),
      service_(address, request),
      state_(dataset_name_, request),
      positions_(state_),
      table_(request.table) {
  positions_.Attach(table_, "");
}

std::string PushTable::Name() const {
  return fmt::format("table {} in {}", Quoted(table_), dataset_name_);
}

std::string PushTable::FileName(std::string_view kind) const {
  return fmt::format("{}-{:016x}", kind, HashText(table_));
}

void PushTable::Open(const std::string& table) {
  table_ = table;
  state_.Lock();
  dataset_ = service_.FindDataset(address_.path.front());
  retention_ = request_.retention.value_or(Retention::kNone);
  if (dataset_.empty()) return positions_.Attach(table_, "");

  const std::map<std::string, TableSchema> tables = service_.Tables(dataset_);
  const auto found = std::ranges::find_if(
      tables, [&](const auto& entry) { return FoldCase(entry.first) == FoldCase(table); });
  exists_ = found != tables.end();
  table_count_ = tables.size();
  if (exists_) table_ = found->first;
  positions_.Attach(table_, exists_ ? dataset_ : "");

  knows_retention_ = request_.retention.has_value();
  if (const Json kept = state_.Read(kDatasetFile); !kept.is_null() && kept.at("id") == dataset_) {
    for (const Json& sent : kept.at("sent"))
      pacer_.Note({Pacer::Time(std::chrono::milliseconds(sent.at(0))), sent.at(1)});
    if (!kept.at("fifo").is_null()) {
      retention_ = kept.at("fifo") ? Retention::kFifo : Retention::kNone;
      knows_retention_ = true;
    }
    if (request_.retention.value_or(retention_) != retention_)
      throw Error(Code::kRefused,
                  "{} has another retention, which is fixed when a dataset is created",
                  dataset_name_)
          .Hint("leave --retention out, or name a new dataset");
  }
  if (const Json kept = state_.Read(FileName("table"));
      !kept.is_null() && kept.at("dataset") == dataset_) {
    record_ = {kept.at("schema"), kept.at("rows")};
    if (kept.contains("journal"))
      SettleDoubt(record_.journal.emplace(kept.at("journal").get<Journal>()));
    // Such as one that was created for later.
    if (record_.rows == 0 && !record_.journal) positions_.Attach(table_, "");
  }
  if (exists_ && !found->second.empty()) record_.schema = found->second;
  if (!record_.journal) return;
  positions_.Attach(table_, dataset_);
  positions_.Expect(record_.journal->positions);
  if (!record_.journal->schema.empty() && !Replaces(request_))
    record_.schema = record_.journal->schema;
}

void PushTable::SettleDoubt(Journal& journal) {
  if (request_.assume && journal.is_prepared && journal.acknowledged < journal.batches.size()) {
    if (request_.assume == Assumption::kArrived)
      record_.rows += journal.batches[journal.acknowledged++].rows;
  } else if (journal.is_in_flight && journal.replaces) {
    journal.is_prepared = false;
    journal.acknowledged = 0;
  } else if (journal.is_in_flight && !Replaces(request_)) {
    throw InDoubt(journal, "an earlier run got no reply");
  }
  journal.is_in_flight = false;
}

Error PushTable::InDoubt(const Journal& journal, std::string_view why) const {
  const uint64_t first = journal.Rows(journal.acknowledged);
  return Error(Code::kOutcomeUnknown,
               "{}; of {}, {} arrived in {}, and it is unknown whether rows {} to {} did; those "
               "are line {} of {}",
               why, Counted(journal.Rows(), "row"), FormatCount(first), Name(),
               FormatCount(first + 1), FormatCount(journal.Rows(journal.acknowledged + 1)),
               journal.acknowledged + 1, state_.PlaceOf(FileName("rows")).path)
      .Hint(
          journal.replaces
              ? "run again, which starts over"
              : "look for them in the table, and run again with --assume arrived or --assume lost");
}

bool PushTable::IsRerun(const Journal& journal) const {
  const std::optional<Journal>& earlier = record_.journal;
  return earlier && earlier->hash == journal.hash && earlier->replaces == journal.replaces &&
         !journal.is_incremental && !earlier->is_incremental;
}

uint64_t PushTable::RowsAfter(const Journal& journal) const {
  if (journal.replaces) return journal.Rows();
  const std::optional<Journal>& earlier = record_.journal;
  if (!earlier) return record_.rows + journal.Rows();
  const uint64_t before =
      earlier->replaces ? earlier->Rows()
                        : record_.rows + earlier->Rows() - earlier->Rows(earlier->acknowledged);
  return before + (IsRerun(journal) ? 0 : journal.Rows());
}

std::chrono::seconds PushTable::Forecast(uint64_t requests, uint64_t rows, bool replaces) const {
  return pacer_.Forecast(Now(), requests, rows, replaces ? 0 : record_.rows, KeepsAllRows());
}

std::string PushTable::Resumption(const Journal& journal) const {
  const std::optional<Journal>& earlier = record_.journal;
  if (!earlier) return "";
  const std::string done = FormatCount(earlier->Rows(earlier->acknowledged));
  if (IsRerun(journal))
    return fmt::format(
        "an interrupted run had sent {} of these rows, and this one goes on from there", done);
  return journal.replaces
             ? ""
             : fmt::format("first completes an interrupted run, which had sent {} of its {}", done,
                           Counted(earlier->Rows(), "row"));
}

void PushTable::Deliver(Journal journal, const BatchSpool& spool) {
  const bool is_rerun = IsRerun(journal);
  if (record_.journal && (is_rerun || !journal.replaces)) Complete(*record_.journal);
  if (is_rerun) return;
  if (dataset_.empty()) Create(std::exchange(journal.schema, {}));
  // An earlier journal must not come to point into these rows.
  if (std::exchange(record_.journal, std::nullopt)) Save();
  spool.CopyTo(state_.PlaceOf(FileName("rows")));
  Complete(record_.journal.emplace(std::move(journal)));
}

void PushTable::Create(const TableSchema& schema) {
  std::map<std::string, TableSchema> tables = {{table_, schema}};
  for (const std::string& other : Split(address_.Setting("tables"), ',')) {
    if (!other.empty()) tables.emplace(other, TableSchema{{"placeholder", "String"}});
  }
  dataset_ = service_.CreateDataset(address_.path.front(), tables, retention_);
  const std::string own = table_;
  for (const auto& [name, columns] : tables) {
    table_ = name;
    record_ = {};
    Save();
  }
  table_ = own;
  record_.schema = schema;
}

void PushTable::Complete(Journal& journal) {
  const bool is_new = !journal.is_prepared && !has_touched_;
  try {
    Save();
    if (!journal.is_prepared) Prepare(journal);
    const Location place = state_.PlaceOf(FileName("rows"));
    const std::shared_ptr<Input> spool =
        place.storage->Open(place.path, place.storage->Stat(place.path)).open();
    while (journal.acknowledged < journal.batches.size()) SendNext(journal, *spool);
    positions_.Publish(journal.positions, dataset_);
  } catch (const Error& error) {
    if (journal.is_in_flight) throw InDoubt(journal, error.what());
    if (has_touched_ || !is_new) {
      throw Error(Code::kOutcomeUnknown, "{}; of {}, {} arrived in {}", error.what(),
                  Counted(journal.Rows(), "row"), FormatCount(journal.Rows(journal.acknowledged)),
                  Name())
          .Hint(
              "run again, which goes on from there; --assume arrived passes over a batch that "
              "Power BI keeps refusing");
    }
    record_.journal.reset();
    Save();
    state_.Remove(FileName("rows"));
    throw Error(error.code() == Code::kOutcomeUnknown ? Code::kUnavailable : error.code(), "{}",
                error.what())
        .Hint(error.hint());
  }
  record_.journal.reset();
  Save();
  state_.Remove(FileName("rows"));
}

void PushTable::Prepare(Journal& journal) {
  if (journal.replaces && exists_) {
    try {
      service_.Clear(dataset_, table_);
    } catch (const web::ReplyLost&) {
      has_touched_ = true;
      throw;
    }
    has_touched_ = true;
    record_.rows = 0;
  }
  if (!journal.schema.empty()) {
    if (!service_.PutTable(dataset_, table_, journal.schema)) {
      throw Error(Code::kNotFound, "{} does not exist, and Power BI adds no table to this dataset",
                  Name())
          .Hint("name all tables with ?tables=a,b when the dataset is created");
    }
    record_.schema = journal.schema;
  }
  journal.is_prepared = true;
  Save();
}

void PushTable::SendNext(Journal& journal, Input& spool) {
  const BatchExtent& batch = journal.batches[journal.acknowledged];
  std::string body(batch.size, '\0');
  spool.ReadAt(batch.offset, body);
  const Pacer::Time now = Now();
  Pause(pacer_.Earliest(now, batch.rows, KeepsAllRows() ? record_.rows : 0) - now);
  ThrowIfStopRequested();
  journal.is_in_flight = true;
  Save();
  try {
    service_.AddRows(dataset_, table_, body);
  } catch (const web::ReplyLost&) {
    throw;
  } catch (const Error&) {
    journal.is_in_flight = false;
    Save();
    throw;
  }
  has_touched_ = true;
  journal.is_in_flight = false;
  ++journal.acknowledged;
  record_.rows += batch.rows;
  pacer_.Note({Now(), batch.rows});
  Save();
}

void PushTable::Save() {
  Json table = {{"dataset", dataset_}, {"schema", record_.schema}, {"rows", record_.rows}};
  if (record_.journal) table["journal"] = *record_.journal;
  state_.Write(FileName("table"), std::move(table));
  Json dataset = {{"id", dataset_},
                  {"fifo", knows_retention_ ? Json(!KeepsAllRows()) : Json()},
                  {"sent", Json::array()}};
  for (const auto& [at, rows] : pacer_.recent())
    dataset["sent"].push_back({at.time_since_epoch().count(), rows});
  state_.Write(kDatasetFile, std::move(dataset));
}

}  // namespace wharf::powerbi
