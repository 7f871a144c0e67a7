#include "formats/xlsx/xlsx_format.h"

#include "formats/csv/csv_format.h"
#include "formats/xlsx/cell_xml.h"
#include "formats/xlsx/xlsx_reader.h"
#include "formats/xlsx/xlsx_writer.h"

namespace wharf {
namespace {

class Xlsx : public Format {
 public:
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    return xlsx::OpenReader(file, options);
  }

  bool WritesDigits() const override { return false; }

  /// What has no kind of cell is the text that CSV has for it.
  TargetColumn ColumnFor(const Field& field, const WriteOptions& /*options*/) const override {
    TargetColumn column = CsvFormat(',').ColumnFor(field, {});
    column.check = xlsx::CheckCellLength;
    return column;
  }

  void CheckOptions(const WriteOptions& /*options*/) const override {}

  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t /*buffer_bytes*/) const override {
    return xlsx::CreateWriter(std::move(output), columns, !options.no_header);
  }
};

}  // namespace

const Format& XlsxFormat() {
  static const Xlsx kFormat;
  return kFormat;
}

}  // namespace wharf
