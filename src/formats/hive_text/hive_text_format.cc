#include "formats/hive_text/hive_text_format.h"

#include "formats/csv/csv_reader.h"
#include "formats/hive_text/decoder.h"
#include "formats/hive_text/encoder.h"
#include "formats/text/delimited_rows.h"

namespace wharf {
namespace {

class HiveWriter : public FileWriter {
 public:
  HiveWriter(Output output, const WriteOptions& options)
      : output_(std::move(output)), syntax_(options) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    Findings checked_before;
    return JoinRows(columns, syntax_.Separator(0), syntax_.null_text(), [&](const Column& column) {
      return hive::EncodeField(syntax_, column, checked_before);
    });
  }

  void Write(const Part& part) override { output_(static_cast<const BytesPart&>(part).All()); }
  void Finish() override {}

 private:
  Output output_;
  hive::Syntax syntax_;
};

class HiveText : public Format {
 public:
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& given) const override {
    const hive::Syntax syntax(given);
    ReadOptions options = given;
    options.no_header = true;
    csv::Layout layout = csv::FindVerbatimLayout(
        file, options,
        {.delimiter = syntax.Separator(0), .quote = std::nullopt, .escape = syntax.escape()});
    auto decode = [syntax, options, schema = layout.schema](Batch& batch, const ScanOptions& scan) {
      hive::DecodeFields(syntax, options, schema, scan.bound_for, batch);
    };
    return csv::MakeReader(std::move(file), options, std::move(layout), std::move(decode));
  }

  bool WritesDigits() const override { return true; }

  TargetColumn ColumnFor(const Field& field, const WriteOptions& options) const override {
    const FieldType type = field.type.IsClock() ? FieldType::Clock(field.type.kind, 9) : field.type;
    TargetColumn column = {.name = field.name, .type = type, .native_type = field.type.Name()};
    if (const hive::Syntax syntax(options); hive::NeedsCheck(syntax, type)) {
      column.check = [syntax](const Column& values, Findings& findings) {
        hive::EncodeField(syntax, values, findings);
      };
    }
    return column;
  }

  void CheckOptions(const WriteOptions& options) const override {
    [[maybe_unused]] const hive::Syntax throws_if_unclear(options);
  }

  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> /*columns*/,
                                     const WriteOptions& options,
                                     size_t /*buffer_bytes*/) const override {
    return std::make_unique<HiveWriter>(std::move(output), options);
  }
};

}  // namespace

const Format& HiveTextFormat() {
  static const HiveText kFormat;
  return kFormat;
}

}  // namespace wharf
