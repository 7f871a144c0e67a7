#include "formats/json/json_format.h"

#include "formats/json/document_stream.h"
#include "formats/records/text_window.h"
#include "types/json_cursor.h"
#include "types/json_text.h"

namespace wharf {
namespace {

class LineStream : public records::RecordStream {
 public:
  LineStream(records::TextWindow window, std::vector<std::string> notes)
      : window_(std::move(window)), notes_(std::move(notes)) {}

  std::vector<std::string> Notes() const override { return notes_; }
  std::optional<Bookmark> Tell() const override { return window_.Tell(); }

  records::PendingBlock Next() override {
    std::optional<records::TextBlock> taken = window_.TakeLines();
    if (!taken) return nullptr;
    return [lines = std::move(*taken)] mutable {
      records::RecordBlock block = {.source_bytes = lines.source_bytes, .has_lines = true};
      block.blank_rows = lines.ForEachLine([&](std::string_view line, uint64_t number) {
        const auto begin = static_cast<uint32_t>(line.data() - lines.text.data());
        const size_t size = line.size() - (line.ends_with('\r') ? 1 : 0);
        block.records.push_back({begin, static_cast<uint32_t>(begin + size), number});
      });
      block.text = std::move(lines.text);
      return block;
    };
  }

 private:
  records::TextWindow window_;
  std::vector<std::string> notes_;
};

/// An object on each line, which in an array also has a comma or a bracket around it.
class JsonWriter : public FileWriter {
 public:
  JsonWriter(Output output, std::span<const TargetColumn> columns, bool writes_lines)
      : output_(std::move(output)), writes_lines_(writes_lines) {
    for (const TargetColumn& column : columns)
      row_type_.children.push_back({column.name, column.type});
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    Column rows(row_type_, columns.front().size);
    rows.children.assign_range(columns);
    return std::make_unique<BytesPart>(
        rows.size, JoinJsonObjects(rows, writes_lines_ ? "" : ",\n", writes_lines_ ? "\n" : ""));
  }

  void Write(const Part& part) override {
    std::string_view bytes = static_cast<const BytesPart&>(part).All();
    if (!writes_lines_ && !bytes.empty() && !std::exchange(has_rows_, true)) {
      output_("[");
      bytes.remove_prefix(1);
    }
    output_(bytes);
  }

  void Finish() override {
    if (!writes_lines_) output_(has_rows_ ? "\n]\n" : "[]\n");
  }

 private:
  Output output_;
  FieldType row_type_ = FieldType::Of(Kind::kStruct);
  bool writes_lines_;
  bool has_rows_ = false;
};

/// A typed source may call any text JSON, and one bad value would spoil the file.
void CheckJson(const Column& column, Findings& findings) {
  JsonCursor cursor(SIZE_MAX);
  CheckEach(column, findings,
            [&](size_t row) { return IsJson(column.Text(row), cursor) ? nullptr : &kNotJson; });
}

class Json : public Format {
 public:
  explicit Json(bool is_lines) : is_lines_(is_lines) {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    const auto open = [file, options, layout = json::FindLayout(file, options, is_lines_)](
                          size_t block_bytes,
                          const Stretch& stretch) -> std::unique_ptr<records::RecordStream> {
      if (!layout.has_lines) return json::OpenDocumentStream(file, options, layout, block_bytes);
      return std::make_unique<LineStream>(records::TextWindow(file, options, block_bytes, stretch),
                                          layout.notes);
    };
    return records::OpenRecords(
        {file.name, {.kind = Kind::kUntyped, .notation = Notation::kJson}, open}, options);
  }

  bool WritesDigits() const override { return true; }

  TargetColumn ColumnFor(const Field& field, const WriteOptions& /*options*/) const override {
    const FieldType& type = field.type;
    return {.name = field.name,
            .type = type.IsNested()  ? FieldType::Of(Kind::kJson)
                    : type.IsClock() ? FieldType::Clock(type.kind, 9)
                                     : type,
            .native_type = type.Name(),
            .check = type.kind == Kind::kJson ? CheckJson : nullptr};
  }

  void CheckOptions(const WriteOptions& options) const override {
    if (options.delimiter) throw Error(Code::kUsage, "--to-delimiter does not apply to JSON");
  }

  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& /*options*/,
                                     size_t /*buffer_bytes*/) const override {
    return std::make_unique<JsonWriter>(std::move(output), columns, is_lines_);
  }

 private:
  bool is_lines_;
};

}  // namespace

const Format& JsonFormat() {
  static const Json kFormat(false);
  return kFormat;
}

const Format& JsonLinesFormat() {
  static const Json kFormat(true);
  return kFormat;
}

}  // namespace wharf
