#pragma once

#include "connectors/files/file_layout.h"
#include "connectors/hive/catalog.h"
#include "engine/sink.h"

namespace wharf::hive {

/// A Hive table as the target of a request: the columns that rows must fit, and how they lie in
/// its files.
class TableLayout : public FileLayout {
 public:
  /// Without columns in `table`, they are made from the source's. Throws unless Wharf can write
  /// such a table. `subject` is what messages call it.
  TableLayout(Session& session, Definition table, const std::string& subject,
              const ExportRequest& request);

  /// Complete after `Bind`.
  const Definition& table() const { return table_; }
  std::optional<ExistingTarget> Existing() const;
  TargetColumn NewColumn(const Field& field) const;
  /// Lays out the files for rows that come with these columns. Those that it lacks are added.
  void Bind(std::span<const TargetColumn> columns);
  /// Gives its columns the comments that those of the same names had.
  void KeepComments(std::span<const DeclaredColumn> old_columns);

  std::string Canonical(std::string_view partition) const override;
  FieldType KeyType(size_t key) const override { return table_.keys[key].type.Field(9); }
  std::unique_ptr<Source> RowsOf(const ListedFile& file) const override;

 private:
  TargetColumn ColumnOf(const DeclaredColumn& declared) const;
  /// Makes a column of timestamps show in the server's zone as they are.
  void ShiftToUtc(TargetColumn& column) const;
  void Declare(std::span<const TargetColumn> columns);

  Session& session_;
  Definition table_;
  /// Asked for when first needed.
  mutable std::optional<std::string> time_zone_;
};

}  // namespace wharf::hive
