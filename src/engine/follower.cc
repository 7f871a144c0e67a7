#include "engine/follower.h"

#include <algorithm>

#include "engine/source_view.h"

namespace wharf {
namespace {

class WithoutFiles : public SourceView {
 public:
  using SourceView::SourceView;

  void LeaveOut(const std::string& file) { left_out_->insert(file); }

  std::optional<uint64_t> RowCount() const override { return std::nullopt; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    ScanOptions narrower = options;
    narrower.settled = left_out_;
    return whole().OpenScan(narrower);
  }

 private:
  std::shared_ptr<std::unordered_set<std::string>> left_out_ =
      std::make_shared<std::unordered_set<std::string>>();
};

class Follower : public Increment {
 public:
  explicit Follower(const IncrementSetting& setting)
      : provenance_(setting.source.provenance()), source_(setting.source) {
    if (IsOfThisHistory(setting.position)) {
      next_ = setting.position;
    } else if (!setting.request.MatchesByKey()) {
      throw Error(Code::kRefused,
                  "the sheet has been reset or restored since the last export, so appending could "
                  "double or miss rows")
          .Hint("empty the target, or run the job with --reset to send all of the sheet");
    }
    next_.column = "increment";
    next_.axis = Axis::kNumber;
    for (const Provenance::Increment& increment : provenance_.increments) {
      if (increment.file.empty()) break;
      if (Mark{increment.number} <= next_.value) {
        source_.LeaveOut(increment.file);
        continue;
      }
      next_.value = Mark{increment.number};
      next_.record = RecordOf(increment);
    }
  }

  const Source& source() const override { return source_; }
  void Prepare(const Plan& /*plan*/, LoadSpec& /*spec*/) override {}
  void Want(std::vector<bool>& /*wanted*/) const override {}
  Delivery Sift(Batch& /*batch*/) override {
    return {0, [] {}};
  }
  bool PassesOverUnchanged() const override { return false; }
  bool Confirm() override { return true; }

  Position Conclude(const Outcome& outcome, std::vector<std::string>& /*notes*/) override {
    // Enough to notice a target that was emptied, and no bar to pruning old rows.
    if (outcome.written > 0) next_.witness = {.rows = 1};
    return next_;
  }

 private:
  std::string RecordOf(const Provenance::Increment& increment) const {
    return provenance_.epoch + ":" + increment.token;
  }

  bool IsOfThisHistory(const Position& position) const {
    if (!position.value) return true;
    const auto& increments = provenance_.increments;
    const auto same =
        std::ranges::find(increments, position.value->whole, &Provenance::Increment::number);
    if (same != increments.end()) return position.record == RecordOf(*same);
    return position.record.starts_with(provenance_.epoch + ":") && !increments.empty() &&
           position.value < Mark{increments.front().number};
  }

  const Provenance& provenance_;
  WithoutFiles source_;
  Position next_;
};

}  // namespace

std::unique_ptr<Increment> FollowIncrements(const IncrementSetting& setting) {
  return std::make_unique<Follower>(setting);
}

}  // namespace wharf
