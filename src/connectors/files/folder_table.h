#pragma once

#include "connectors/files/file_layout.h"
#include "engine/sink.h"

namespace wharf {

/// A folder as a table: the format, partition keys and columns that its new files must have. They
/// are those of the files that are there, unless the folder is recreated.
class FolderTable : public FileLayout {
 public:
  /// Throws if the request does not fit the folder.
  FolderTable(std::string path, std::span<const OldFile> files, const ExportRequest& request);

  /// Nothing where the columns are made from the source's.
  std::optional<ExistingTarget> Existing() const;
  TargetColumn NewColumn(const Field& field) const;

  /// Lays out the new files for rows that come with these columns.
  void Bind(std::span<const TargetColumn> columns);

  /// Throws if the new files would not go with what the folder holds by now.
  void RequireFit(std::span<const OldFile> files) const;

  /// Follows `Bind`.
  std::string Canonical(std::string_view partition) const override;
  FieldType KeyType(size_t /*key*/) const override { return FieldType::Of(Kind::kUntyped); }
  std::unique_ptr<Source> RowsOf(const ListedFile& file) const override;

 private:
  struct Columns {
    Schema schema;
    bool has_names = true;
  };

  void RequireLayout(std::span<const OldFile> files) const;
  Columns ColumnsOf(std::span<const OldFile> files) const;
  TargetColumn OldColumn(Field field) const;

  std::string path_;
  const ExportRequest& request_;
  /// For each key: its old or new values are compared as they are spelled.
  std::vector<bool> is_text_key_;
  /// For each key: its old values are text, so new ones are not taken for numbers.
  std::vector<bool> has_only_text_;
  Columns old_;
};

}  // namespace wharf
