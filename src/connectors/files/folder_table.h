#pragma once

#include "connectors/files/folder_contents.h"
#include "engine/sink.h"
#include "formats/registry/formats.h"

namespace wharf {

/// A folder as a table: the format, partition keys and columns that its new files must have. They
/// are those of the files that are there, unless the folder is recreated.
class FolderTable {
 public:
  /// Throws if the request does not fit the folder.
  FolderTable(std::string path, std::span<const OldFile> files, const ExportRequest& request);

  const TargetFormat& format() const { return format_; }
  const std::vector<std::string>& keys() const { return keys_; }
  bool IsKey(const std::string& name) const;
  /// Nothing where the columns are made from the source's.
  std::optional<ExistingTarget> Existing() const;
  TargetColumn NewColumn(const Field& field) const;

  /// Lays out the new files for rows that come with these columns.
  void Bind(std::span<const TargetColumn> columns);
  const std::vector<TargetColumn>& file_columns() const { return file_columns_; }
  /// Of the columns that `Bind` described, those of a file and those of its folders.
  std::vector<Column> FileValues(std::span<const Column> columns) const;
  std::vector<Column> KeyValues(std::span<const Column> columns) const;

  /// Throws if the new files would not go with what the folder holds by now.
  void RequireFit(std::span<const OldFile> files) const;
  /// A partition's folder, the same for numbers or times that are equal: 2 and 2.0, or a day and
  /// its midnight. Follows `Bind`.
  std::string Canonical(std::string_view partition) const;
  /// Canonical; empty if it is not one of these keys.
  std::string PartitionOf(const OldFile& file) const;

 private:
  struct Columns {
    Schema schema;
    bool has_names = true;
  };

  bool HasKeys(const OldFile& file) const;
  void RequireLayout(std::span<const OldFile> files) const;
  Columns ColumnsOf(std::span<const OldFile> files) const;
  TargetColumn OldColumn(Field field) const;

  std::string path_;
  const ExportRequest& request_;
  TargetFormat format_;
  std::vector<std::string> keys_;
  /// For each key: its old or new values are compared as they are spelled.
  std::vector<bool> is_text_key_;
  Columns old_;

  std::vector<TargetColumn> file_columns_;
  /// Where each comes from; nothing for one that the rows lack.
  std::vector<std::optional<size_t>> file_sources_;
  std::vector<size_t> key_sources_;
};

}  // namespace wharf
