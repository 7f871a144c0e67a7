#include "engine/driver.h"

#include <algorithm>

#include "base/strings.h"
#include "engine/assignment.h"
#include "engine/source_view.h"

namespace wharf {
namespace {

/// Each share gets an equal range of row ids.
constexpr uint64_t kMostTasks = 8192;

/// Small sources still keep a few machines busy.
uint64_t ShareBytes(const ExportRequest& request, uint64_t source_bytes) {
  const uint64_t usual = std::clamp<uint64_t>(source_bytes / 16, 16 * kMiB, 128 * kMiB);
  return std::max(request.task_bytes > 0 ? request.task_bytes : usual,
                  source_bytes / kMostTasks + 1);
}

void Receive(std::string_view message, Transfer& transfer, Load& load) {
  TaskNews news;
  Unpack(message, news);
  transfer.tally += news.tally;
  InvalidRows invalid = {news.rejected, news.nulled,
                         news.first_invalid.transform(&Failure::AsError)};
  invalid.log.Append(news.log);
  transfer.rejects.Add(invalid);
  if (news.failure) news.failure->Throw();
  if (!news.is_last) return;
  transfer.new_refusals.merge(news.new_refusals);
  if (transfer.increment != nullptr) transfer.increment->Absorb(news.increment);
  load.Adopt(news.staged);
}

}  // namespace

class Driver::WatchedSource : public SourceView {
 public:
  using SourceView::SourceView;

  Logbook* logbook() const override { return &logbook_; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return whole().OpenScan(options);
  }

 private:
  mutable Logbook logbook_;
};

Driver::Driver(std::unique_ptr<Cluster> cluster) : cluster_(std::move(cluster)) {}
Driver::~Driver() = default;

const Source& Driver::Watch(const Source& source) {
  lasting_entries_.reset();
  source_ = std::make_unique<WatchedSource>(source);
  return *source_;
}

void Driver::BeginAttempt() {
  std::vector<std::string>& entries = source_->logbook()->entries;
  if (!lasting_entries_) lasting_entries_ = entries.size();
  entries.resize(*lasting_entries_);
}

void Driver::Divide(Transfer& transfer) const {
  if (transfer.plan.method.most_tasks == 0) {
    throw Error(Code::kRefused, "{} cannot be staged from many machines", transfer.plan.target)
        .Hint("leave --cluster out, or export to PostgreSQL, MySQL, Hive or a folder");
  }
  if (source_->provenance().is_database ||
      !transfer.Divide(ShareBytes(transfer.request, source_->Bytes().value_or(0)))) {
    throw Error(Code::kRefused, "the source is not made of files, so many machines cannot read it")
        .Hint("leave --cluster out");
  }
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): `Divide` comes first.
void Driver::StageRows(Transfer& transfer, Sink& sink, Load& load, const Lessons& lessons,
                       const IncrementalRun* incremental) {
  const std::vector<NumberedShare>& shares = *transfer.shares;
  if (shares.empty()) return;
  const std::string briefing =
      Pack(Briefing{.request = PortableRequest::Of(transfer.request, sink.PortableLocation()),
                    .lessons = lessons,
                    .logbook = source_->logbook()->entries,
                    .starting_point = incremental == nullptr ? "" : incremental->StartingPoint(),
                    .invitation = load.Invite(),
                    .batch_bytes = transfer.resources.batch_bytes,
                    .plan = SignatureOf(transfer.plan),
                    .wants_row_ids = transfer.plan.method.wants_row_ids,
                    .schema = source_->schema(),
                    .has_names = source_->HasNames(),
                    .base_name = source_->BaseName(),
                    .partition_keys = source_->PartitionKeys()});
  transfer.progress.StartPass(Progress::Phase::kLoading);
  cluster_->Run(
      {.tasks = shares.size(),
       .most_at_once = transfer.plan.method.most_tasks,
       .assignment = [&](size_t task) { return Pack(Assignment{briefing, task, shares[task]}); },
       .receive = [&](std::string_view message) { Receive(message, transfer, load); }},
      transfer.progress);
}

std::string Driver::Describe(const Transfer& transfer) const {
  return fmt::format("{} {} on {}", transfer.request.dry_run ? "would run" : "ran",
                     Counted(transfer.shares->size(), "task"), cluster_->Name());
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace wharf
