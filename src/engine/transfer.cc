#include "engine/transfer.h"

#include "engine/batch_converter.h"
#include "engine/invalid_rows.h"

namespace wharf {
namespace {

size_t BytesOf(const Batch& batch) {
  size_t bytes = 0;
  for (const Column& column : batch.columns) bytes += column.Bytes();
  return bytes;
}

/// The parallel work on one batch. Only the delivery changes the transfer.
Delivery Process(Transfer& transfer, Load& load, Batch batch) {
  const std::span<const ColumnPlan> plan = transfer.plan.columns;
  const Schema& schema = transfer.source.schema();
  const OnInvalid policy = transfer.request.on_invalid;

  ConvertedBatch converted = ConvertBatch(batch, plan, policy == OnInvalid::kNull);
  if (!transfer.survey.Confirms(batch, converted.failed))
    throw WrongGuess(WrongGuess::About::kText);
  if (converted.needs_nanos) throw WrongGuess(WrongGuess::About::kNanos);
  InvalidRows invalid =
      DescribeInvalid(batch, converted.invalid, plan, schema, policy == OnInvalid::kAbort);
  std::shared_ptr<const Part> part = converted.rows == 0 ? nullptr : load.Encode(converted.columns);

  const size_t bytes =
      BytesOf(batch) + invalid.log.capacity() + (part == nullptr ? 0 : part->bytes());
  return {
      bytes, [&transfer, &load, &schema, plan, part = std::move(part), invalid = std::move(invalid),
              batch = std::move(batch), kept = std::move(converted.kept),
              cut_times = converted.cut_times] mutable {
        transfer.read += batch.rows + batch.malformed.size();
        transfer.blank_rows += batch.blank_rows;
        transfer.cut_times += cut_times;
        transfer.progress.Advance(batch.rows, batch.source_bytes);
        transfer.rejects.Add(invalid);
        if (part == nullptr) return;
        load.Stage(std::move(part), [&transfer, &schema, plan, batch = std::move(batch),
                                     kept = std::move(kept)](size_t row, const Refusal& refusal) {
          transfer.rejects.Add(
              DescribeRefused(batch, kept.empty() ? row : kept[row], refusal, plan, schema));
        });
      }};
}

}  // namespace

void Transfer::Run(const Resources& resources, Load& load) {
  ScanOptions options = {std::vector<bool>(source.schema().size()), resources.batch_bytes};
  for (const ColumnPlan& column : plan.columns) options.wanted[column.source_index] = true;
  // A rejected row is recorded whole, with the columns that are not exported.
  if (request.on_invalid != OnInvalid::kAbort) options.wanted.assign(options.wanted.size(), true);
  progress.StartPass(Progress::Phase::kLoading);
  RunPipeline(*source.OpenScan(options), resources,
              [&](Batch batch) { return Process(*this, load, std::move(batch)); });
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
