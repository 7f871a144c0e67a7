#pragma once

#include "connectors/files/folder_contents.h"
#include "engine/source.h"
#include "formats/registry/formats.h"

namespace wharf {

/// How the rows of a table lie in files: their format, the partition keys that name their folders,
/// and the columns that are left for the files.
class FileLayout {
 public:
  virtual ~FileLayout() = default;

  const TargetFormat& format() const { return format_; }
  const WriteOptions& write_options() const { return write_options_; }
  const std::vector<std::string>& keys() const { return keys_; }
  bool IsKey(const std::string& name) const;
  const std::vector<TargetColumn>& file_columns() const { return file_columns_; }

  /// Of the columns that rows come with, those of a file and those of its folders.
  std::vector<Column> FileValues(std::span<const Column> columns) const;
  std::vector<Column> KeyValues(std::span<const Column> columns) const;

  /// A partition's folder, the same for values that are equal: 2 and 2.0, or a day and its
  /// midnight.
  virtual std::string Canonical(std::string_view partition) const = 0;
  /// Canonical; empty for folders that are not those of these keys.
  std::string PartitionOf(std::span<const PartitionValue> folders) const;
  /// kUntyped where only its values show that.
  virtual FieldType KeyType(size_t key) const = 0;
  /// With its partition keys.
  virtual std::unique_ptr<Source> RowsOf(const ListedFile& file) const = 0;

 protected:
  FileLayout(TargetFormat format, WriteOptions options, std::vector<std::string> keys)
      : format_(std::move(format)), write_options_(std::move(options)), keys_(std::move(keys)) {}

  bool HasKeys(std::span<const PartitionValue> folders) const;

  TargetFormat format_;
  WriteOptions write_options_;
  std::vector<std::string> keys_;
  std::vector<TargetColumn> file_columns_;
  /// Where each comes from; nothing for one that the rows lack.
  std::vector<std::optional<size_t>> file_sources_;
  std::vector<size_t> key_sources_;
};

}  // namespace wharf
