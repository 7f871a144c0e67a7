#include "engine/transfer.h"

#include <algorithm>

#include "engine/invalid_rows.h"

namespace wharf {
namespace {

size_t BytesOf(const Batch& batch) {
  size_t bytes = 0;
  for (const Column& column : batch.columns) bytes += column.Bytes();
  return bytes;
}

/// Every pass asks for the same columns, since they decide the batches and so the row ids.
ScanOptions OptionsOf(const Transfer& transfer) {
  // A rejected row is recorded whole, with the columns that are not exported.
  const bool whole_rows = transfer.request.on_invalid != OnInvalid::kAbort;
  ScanOptions options = {std::vector<bool>(transfer.source.schema().size(), whole_rows),
                         transfer.resources.batch_bytes};
  options.bound_for = BoundFor(transfer.plan.columns, options.wanted.size());
  for (const ColumnPlan& column : transfer.plan.columns) options.wanted[column.source_index] = true;
  if (transfer.increment != nullptr) transfer.increment->Want(options.wanted);
  return options;
}

/// Passes over the shares that `is_needed` rules out.
void ScanSource(const Transfer& transfer, const std::function<Delivery(Batch)>& work,
                const std::function<bool(IdRange)>& is_needed = nullptr) {
  ScanOptions options = OptionsOf(transfer);
  if (!transfer.shares)
    return RunPipeline(*transfer.source.OpenScan(options), transfer.resources, work);
  for (const auto& [share, ids] : *transfer.shares) {
    if (is_needed && !is_needed(ids)) continue;
    options.share = &share;
    RunPipeline(*transfer.source.OpenScan(options), transfer.resources, work, ids);
  }
}

uint64_t RowsRead(const Batch& batch) {
  return batch.rows + batch.malformed.size() + batch.skipped;
}

/// Adds the columns that do not come from the source, in the order of `LoadSpec`.
void AddOwnColumns(const Plan& plan, const Batch& batch, ConvertedBatch& converted) {
  if (plan.error_column) {
    const auto stored =
        std::ranges::count(plan.columns, MappedColumn::Role::kValue, &ColumnPlan::role);
    converted.columns.insert(converted.columns.begin() + stored,
                             DescribeNulled(converted, plan.columns));
  }
  if (!plan.method.wants_row_ids) return;
  auto* ids =
      converted.columns.emplace_back(FieldType::Integer(), converted.rows).AllocateValues<RowId>();
  for (size_t row = 0; row < converted.rows; ++row)
    ids[row] = batch.first_id + converted.SourceRow(row);
}

void Refuse(Transfer& transfer, const Batch& batch, size_t row, const Refusal& refusal) {
  const std::span<const ColumnPlan> plan = transfer.plan.columns;
  const auto column = std::ranges::find_if(
      plan, [&](const ColumnPlan& c) { return c.target.name == refusal.column; });
  const std::pair<RowId, uint32_t> value(batch.first_id + row, column - plan.begin());
  const bool null_may_mend = transfer.request.on_invalid == OnInvalid::kNull &&
                             column != plan.end() && column->target.nullable && !column->required &&
                             !batch.columns[column->source_index].IsNull(row) &&
                             !transfer.known_refusals.contains(value);
  if (null_may_mend) {
    transfer.new_refusals[value] = "was refused by the target: " + refusal.reason;
  } else {
    transfer.rejects.Add(DescribeRefused(batch, row, refusal, plan, transfer.source.schema()));
  }
  if (transfer.increment != nullptr) transfer.increment->NoteRefused(batch, row);
}

/// The parallel work on one batch. Only the delivery changes the transfer.
Delivery Process(Transfer& transfer, Load& load, Batch batch, bool keeps_digits) {
  const std::span<const ColumnPlan> plan = transfer.plan.columns;
  const OnInvalid policy = transfer.request.on_invalid;

  ConvertedBatch converted =
      ConvertBatch(batch, plan, policy == OnInvalid::kNull, transfer.known_refusals);
  if (!transfer.survey.Confirms(batch, converted.failed, keeps_digits))
    throw WrongGuess(WrongGuess::About::kText);
  if (converted.needs_nanos) throw WrongGuess(WrongGuess::About::kNanos);
  InvalidRows invalid = DescribeInvalid(batch, converted.invalid, plan, transfer.source.schema(),
                                        policy == OnInvalid::kAbort);
  AddOwnColumns(transfer.plan, batch, converted);
  std::shared_ptr<const Part> part = converted.rows == 0 ? nullptr : load.Encode(converted.columns);
  converted.columns.clear();

  const size_t bytes =
      BytesOf(batch) + invalid.log.capacity() + (part == nullptr ? 0 : part->bytes());
  return {bytes, [&transfer, &load, part = std::move(part), invalid = std::move(invalid),
                  batch = std::move(batch), converted = std::move(converted)] mutable {
            transfer.tally.read += RowsRead(batch);
            transfer.tally.skipped += batch.skipped;
            transfer.tally.blank_rows += batch.blank_rows;
            transfer.tally.cut_times += converted.cut_times;
            transfer.progress.Advance(batch.rows, batch.source_bytes);
            transfer.rejects.Add(invalid);
            if (part == nullptr) return;
            load.Stage(std::move(part),
                       [&transfer, batch = std::move(batch), converted = std::move(converted)](
                           size_t row, const Refusal& refusal) {
                         Refuse(transfer, batch, converted.SourceRow(row), refusal);
                       });
          }};
}

/// The same, for the rows that an increment chooses.
Delivery ProcessIncrement(Transfer& transfer, Load& load, Batch batch, bool keeps_digits) {
  const uint64_t read = RowsRead(batch);
  Delivery sifting = transfer.increment->Sift(batch);
  const uint64_t passed_over = read - RowsRead(batch);
  Delivery rows = Process(transfer, load, std::move(batch), keeps_digits);
  return {sifting.bytes + rows.bytes,
          [&transfer, passed_over, sifting = std::move(sifting), rows = std::move(rows)] mutable {
            transfer.tally.read += passed_over;
            transfer.tally.passed_over += passed_over;
            sifting.deliver();
            rows.deliver();
          }};
}

}  // namespace

void Tally::operator+=(const Tally& more) {
  read += more.read;
  skipped += more.skipped;
  passed_over += more.passed_over;
  blank_rows += more.blank_rows;
  cut_times += more.cut_times;
}

bool Transfer::Divide(uint64_t bytes) {
  std::optional<std::vector<Share>> divided = source.OpenScan(OptionsOf(*this))->Divide(bytes);
  if (!divided) return false;
  shares.emplace();
  for (Share& share : *divided)
    shares->push_back({std::move(share), IdRange::OfShare(shares->size(), divided->size())});
  return true;
}

void Transfer::StageRows(Load& load) {
  progress.StartPass(Progress::Phase::kLoading);
  const bool keeps_digits = std::ranges::any_of(plan.columns, [&](const ColumnPlan& column) {
    return survey.Of(column.source_index).is_plain_float && column.field_type.kind != Kind::kFloat;
  });
  ScanSource(*this, [&](Batch batch) {
    return (increment == nullptr ? Process : ProcessIncrement)(*this, load, std::move(batch),
                                                               keeps_digits);
  });
}

void Transfer::StageKeys(Load& keys) const {
  if (rejects.rejected() == 0) return;
  std::vector<ColumnPlan> key_plan = plan.columns;
  std::erase_if(key_plan, [](const ColumnPlan& column) { return !column.is_key; });
  ScanSource(*this, [&](const Batch& batch) {
    const ConvertedBatch converted = ConvertBatch(batch, key_plan, false);
    if (const auto fault =
            DescribeInvalid(batch, converted.invalid, key_plan, source.schema(), true).first) {
      throw Error(Code::kInvalidData,
                  "{}; without its key, --delete-missing cannot tell which row to keep",
                  fault->cause())
          .At(fault->place());
    }
    if (converted.rows == 0) return Delivery{0, [] {}};
    const std::shared_ptr<const Part> part = keys.Encode(converted.columns);
    return Delivery{part->bytes(), [&keys, part] { keys.Stage(part, nullptr); }};
  });
}

void Transfer::Reject(const std::map<RowId, Refusal>& refused) {
  if (refused.empty()) return;
  const auto describe = [&](Batch scanned) {
    if (increment != nullptr) increment->Sift(scanned);
    const auto rows = std::ranges::subrange(refused.lower_bound(scanned.first_id),
                                            refused.lower_bound(scanned.first_id + scanned.rows));
    if (rows.empty()) return Delivery{0, [] {}};
    const size_t bytes = BytesOf(scanned);
    return Delivery{bytes, [this, rows, batch = std::move(scanned)] {
                      for (const auto& [id, refusal] : rows)
                        Refuse(*this, batch, id - batch.first_id, refusal);
                    }};
  };
  ScanSource(*this, describe, [&](IdRange ids) {
    return refused.lower_bound(ids.first) != refused.upper_bound(ids.last);
  });
}

std::unique_ptr<Part> Rehearsal::Encode(std::span<const Column> columns) const {
  return std::make_unique<Part>(columns.front().size, 0);
}

void Rehearsal::Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) {
  const uint64_t first = std::exchange(staged_, staged_ + part->rows());
  const std::optional<uint64_t> row = refused_ == nullptr ? std::nullopt : refused_->row();
  if (row && *row >= first && *row < staged_) on_refusal(*row - first, refused_->refusal());
}

}  // namespace wharf
