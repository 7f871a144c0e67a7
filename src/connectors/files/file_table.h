#pragma once

#include <set>

#include "connectors/files/member_scan.h"
#include "engine/source.h"
#include "types/names.h"

namespace wharf {

/// Files as one table. Their columns are matched by name, a column that a file lacks is NULL there,
/// and `key=value` folders are columns too.
class FileTable : public Source {
 public:
  /// Opens up to `at_once` files at a time. The schema is empty if all of them are. The types of
  /// partition keys are left to be inferred, but for `text_keys`.
  FileTable(std::vector<ListedFile> files, ReadOptions options, size_t at_once,
            std::set<std::string> text_keys = {});

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override {
    return members_.empty() || members_.front().opened.reader->HasNames();
  }
  std::string BaseName() const override { return ""; }
  std::vector<std::string> Notes() const override;
  std::optional<uint64_t> Bytes() const override;
  std::optional<uint64_t> RowCount() const override { return RowCountOf(members_); }
  bool Covers(const std::string& /*path*/) const override { return false; }
  std::vector<std::string> PartitionKeys() const override;
  bool SurveyStructure() override;
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return ScanMembers(members_, options);
  }

  /// Whether a file has a column of its own for a key, so that folders say nothing of the rows.
  bool OverridesFolders() const;

 protected:
  std::span<const Member> members() const { return members_; }

 private:
  void Describe();
  void RequireOneFormat() const;
  size_t Append(const Field& field);
  void Widen(size_t position, const Field& field, const std::string& file);
  void AddColumns(Member& member);
  void AddPartitions(Member& member);

  std::vector<ListedFile> files_;
  ReadOptions options_;
  size_t at_once_;
  std::set<std::string> text_keys_;
  std::vector<Member> members_;
  Schema schema_;
  NameIndex names_;
};

}  // namespace wharf
