#pragma once

#include "engine/source.h"

namespace wharf {

/// Some of the rows of another source, which must outlive it.
class SourceView : public Source {
 public:
  explicit SourceView(const Source& whole) : whole_(whole) {}

  const Schema& schema() const override { return whole_.schema(); }
  bool HasNames() const final { return whole_.HasNames(); }
  std::string BaseName() const final { return whole_.BaseName(); }
  std::vector<std::string> Notes() const final { return whole_.Notes(); }
  std::optional<uint64_t> Bytes() const final { return whole_.Bytes(); }
  std::optional<uint64_t> RowCount() const override { return whole_.RowCount(); }
  bool Covers(const std::string& path) const final { return whole_.Covers(path); }
  std::vector<std::string> PartitionKeys() const final { return whole_.PartitionKeys(); }
  const Provenance& provenance() const final { return whole_.provenance(); }
  Logbook* logbook() const override { return whole_.logbook(); }

 protected:
  const Source& whole() const { return whole_; }

 private:
  const Source& whole_;
};

}  // namespace wharf
