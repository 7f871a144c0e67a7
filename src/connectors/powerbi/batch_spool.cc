#include "connectors/powerbi/batch_spool.h"

#include "base/units.h"
#include "connectors/powerbi/limits.h"
#include "connectors/storage/whole_files.h"
#include "types/row_hash.h"

namespace wharf::powerbi {
namespace {

constexpr size_t kRequestBytes = 8 * kMiB;

}  // namespace

void BatchSpool::Add(const Column& rows) {
  for (size_t row = 0; row < rows.size; ++row) {
    body_.Append(open_.rows++ == 0 ? R"({"rows":[)" : ",");
    body_.Append(rows.Text(row));
    if (open_.rows == kRequestRows || body_.size() >= kRequestBytes) EndBatch();
  }
  rows_ += rows.size;
}

void BatchSpool::EndBatch() {
  if (open_.rows == 0) return;
  body_.Append("]}\n");
  file_.Write(body_.view());
  hash_ = hash_ * 31 + HashText(body_.view());
  open_.size = body_.size();
  batches_.push_back(std::exchange(open_, {.offset = open_.offset + open_.size}));
  body_.Resize(0);
}

void BatchSpool::CopyTo(const Location& place) const {
  const std::unique_ptr<NewFile> copy = place.storage->Create(place.path, {.replace = true});
  Fill(*copy, std::bind_front(&File::ReadAt, &file_));
  copy->Publish();
}

}  // namespace wharf::powerbi
