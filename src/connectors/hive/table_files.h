#pragma once

#include "connectors/files/member_scan.h"
#include "connectors/hive/declared_values.h"
#include "connectors/hive/definition.h"
#include "engine/source.h"

namespace wharf::hive {

/// The columns, then the keys. A timestamp may have digits past its sixth where the server's do.
Schema SchemaOf(std::span<const DeclaredColumn> columns, int second_digits);

/// Files of a table, read with its declared columns. A scan throws `SchemaOutgrown` where it meets
/// anything that the server might read otherwise.
class TableFiles : public Source {
 public:
  /// The `partitions` of each file hold the values of the table's keys.
  TableFiles(const Definition& table, const WriteOptions& format, std::vector<ListedFile> files,
             ReadingRules rules, size_t at_once);

  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return true; }
  std::string BaseName() const override { return ""; }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override;
  std::optional<uint64_t> RowCount() const override { return RowCountOf(members_); }
  bool Covers(const std::string& /*path*/) const override { return false; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override;

  std::span<const Member> members() const { return members_; }

 private:
  void Place(Member& member, size_t file_columns) const;

  std::vector<DeclaredColumn> columns_;
  Schema schema_;
  bool is_text_;
  std::vector<ListedFile> files_;
  ReadingRules rules_;
  std::vector<Member> members_;
};

}  // namespace wharf::hive
