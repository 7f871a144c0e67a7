#include "connectors/sql/row_feed.h"

#include <algorithm>

namespace wharf {
namespace {

struct FedPart : Part {
  std::shared_ptr<const Part> encoded;
  /// One for each row, if a digest is kept.
  std::vector<uint64_t> hashes;

  FedPart(std::shared_ptr<const Part> part, std::vector<uint64_t> row_hashes)
      : Part(part->rows(), part->bytes() + row_hashes.size() * sizeof(uint64_t)),
        encoded(std::move(part)),
        hashes(std::move(row_hashes)) {}
};

}  // namespace

RowFeed::Options RowFeed::OptionsFor(const Recipe& recipe, const LoadSpec& spec,
                                     const ExportRequest& request) {
  // The source rows of a held part stay in memory too.
  Options options = {recipe.isolates, std::min(spec.buffer_bytes / 4, 16 * kMiB)};
  if (request.verify) options.digested = spec.columns;
  return options;
}

std::unique_ptr<Part> RowFeed::Encode(std::span<const Column> columns) const {
  return std::make_unique<FedPart>(writer_->Encode(columns), HashRows(columns, options_.digested));
}

void RowFeed::Write(const Part& part, size_t begin, size_t end, Digest& digest) {
  const auto& fed = static_cast<const FedPart&>(part);
  writer_->Write(fed.encoded, begin, end);
  if (!fed.hashes.empty()) digest.Add(std::span(fed.hashes).subspan(begin, end - begin));
}

void RowFeed::Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) {
  sent_ += part->rows();
  if (!options_.isolates) return Write(*part, 0, part->rows(), digest_);
  const size_t first_row = std::exchange(held_rows_, held_rows_ + part->rows());
  held_bytes_ += part->bytes();
  held_.push_back({first_row, std::move(part), std::move(on_refusal)});
  if (held_bytes_ >= options_.group_bytes) SendHeld();
}

void RowFeed::SendHeld() {
  const auto holder_of = [&](size_t row) {
    return std::ranges::upper_bound(held_, row, {}, &Held::first_row) - 1;
  };
  const auto send = [&](size_t begin, size_t end) {
    Digest digest = digest_;
    for (auto holder = holder_of(begin); holder != held_.end() && holder->first_row < end;
         ++holder) {
      const size_t first = holder->first_row;
      Write(*holder->part, std::max(begin, first) - first,
            std::min(end - first, holder->part->rows()), digest);
    }
    stored_ += writer_->Flush();
    digest_ = digest;
  };
  isolator_.Deliver(held_rows_, send, [&](size_t row, const Refusal& refusal) {
    --sent_;
    holder_of(row)->on_refusal(row - holder_of(row)->first_row, refusal);
  });
  held_.clear();
  held_rows_ = held_bytes_ = 0;
}

Receipt RowFeed::Finish(const KeyFeed& /*feed_keys*/) {
  if (options_.isolates) {
    SendHeld();
  } else {
    stored_ = writer_->Flush();
  }
  return {.skipped = sent_ - std::min(sent_, stored_)};
}

}  // namespace wharf
