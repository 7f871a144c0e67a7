#include "formats/xlsx/xlsx_writer.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/compression/zip_writer.h"
#include "formats/text/delimited_rows.h"
#include "formats/xlsx/cell_xml.h"
#include "formats/xlsx/sheet_limits.h"

namespace wharf::xlsx {
namespace {

constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";
constexpr std::string_view kMain = "spreadsheetml/2006/main";
constexpr std::string_view kLinkTypes = "officeDocument/2006/relationships";

std::string OpenDocument(std::string_view root, std::string_view schema) {
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{}<{} xmlns="{}/{}">)", '\n', root,
      kSchemas, schema);
}

std::string Document(std::string_view root, std::string_view schema, std::string_view content) {
  return fmt::format("{}{}</{}>", OpenDocument(root, schema), content, root);
}

/// The id of each link is its kind.
std::string Links(std::initializer_list<std::pair<std::string_view, std::string_view>> links) {
  std::string content;
  for (const auto& [kind, target] : links) {
    content += fmt::format(R"(<Relationship Id="{0}" Type="{1}/{2}/{0}" Target="{3}"/>)", kind,
                           kSchemas, kLinkTypes, target);
  }
  return Document("Relationships", "package/2006/relationships", content);
}

void AddFixedParts(ZipWriter& zip) {
  zip.Add(
      "[Content_Types].xml",
      Document(
          "Types", "package/2006/content-types",
          fmt::format(
              R"(<Default Extension="rels" ContentType="{0}package.relationships+xml"/>)"
              R"(<Default Extension="xml" ContentType="application/xml"/>)"
              R"(<Override PartName="/xl/workbook.xml" ContentType="{0}{1}.sheet.main+xml"/>)"
              R"(<Override PartName="/xl/styles.xml" ContentType="{0}{1}.styles+xml"/>)"
              R"(<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{0}{1}.worksheet+xml"/>)",
              "application/vnd.openxmlformats-", "officedocument.spreadsheetml")));
  zip.Add("_rels/.rels", Links({{"officeDocument", "xl/workbook.xml"}}));
  zip.Add("xl/workbook.xml",
          Document("workbook", kMain,
                   fmt::format(R"(<bookViews><workbookView/></bookViews><sheets xmlns:r="{}/{}">)"
                               R"(<sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets>)",
                               kSchemas, kLinkTypes)));
  zip.Add("xl/_rels/workbook.xml.rels",
          Links({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}}));
  zip.Add("xl/styles.xml", Document("styleSheet", kMain, StylesXml()));
}

/// A date or number that is wider than its column shows as ####.
std::string ColumnWidths(std::span<const TargetColumn> columns) {
  std::string xml = "<cols>";
  for (size_t i = 0; i < columns.size(); ++i) {
    const FieldType& type = columns[i].type;
    const size_t least = type.IsClock() && type.IsDate() ? 24 : type.kind == Kind::kDate ? 12 : 18;
    xml += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", i + 1,
                       std::clamp<size_t>(columns[i].name.size() + 2, least, 50));
  }
  return xml + "</cols>";
}

Column Repeated(std::string_view text, size_t rows) {
  return Column::Repeated(FieldType::Of(Kind::kString), text, rows);
}

struct RowsPart : Part {
  RowsPart(size_t rows, Piece packed)
      : Part(rows, packed.packed.capacity()), piece(std::move(packed)) {}

  Piece piece;
};

/// The `>` that each cell lacks is the delimiter.
std::unique_ptr<Part> PackRows(std::vector<Column> cells) {
  const size_t rows = cells.front().size;
  cells.insert(cells.begin(), Repeated("<row", rows));
  cells.push_back(Repeated("</row>", rows));
  return std::make_unique<RowsPart>(
      rows, Compress(Compression::kZip, JoinRows(cells, '>', "<c/")->All()));
}

std::unique_ptr<Part> PackHeader(std::span<const TargetColumn> columns) {
  std::vector<Column> cells;
  for (const TargetColumn& column : columns) {
    const Column name = Repeated(column.name, 1);
    Findings findings;
    CheckCellLength(name, findings);
    if (!findings.invalid.empty()) {
      throw Error(Code::kLimit, "the name {} {}", Quoted(column.name),
                  findings.invalid[0].problem->reason)
          .Hint("shorten it with --rename");
    }
    cells.push_back(HeaderXml(name));
  }
  return PackRows(std::move(cells));
}

class SheetWriter final : public FileWriter {
 public:
  SheetWriter(Output output, std::span<const TargetColumn> columns, bool has_header)
      : zip_(std::move(output)) {
    constexpr std::string_view kHeaderStaysInView =
        R"(<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" )"
        R"(activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>)";
    AddFixedParts(zip_);
    zip_.Add("xl/worksheets/sheet1.xml",
             fmt::format("{}{}{}<sheetData>", OpenDocument("worksheet", kMain),
                         has_header ? kHeaderStaysInView : "", ColumnWidths(columns)));
    if (has_header) Write(*PackHeader(columns));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    std::vector<Column> cells;
    for (const Column& column : columns) cells.push_back(CellXml(column));
    return PackRows(std::move(cells));
  }

  void Write(const Part& part) override {
    rows_ += part.rows();
    if (rows_ > kMostRows) {
      throw Error(Code::kLimit,
                  "there are more rows than the 1,048,576 that a sheet takes, with its header")
          .Hint(
              "choose rows with --where, divide them with --partition-by, or write CSV or Parquet");
    }
    zip_.Append(static_cast<const RowsPart&>(part).piece);
  }

  void Finish() override {
    zip_.Append(Compress(Compression::kZip, "</sheetData></worksheet>"));
    zip_.Finish();
  }

 private:
  ZipWriter zip_;
  uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> CreateWriter(Output output, std::span<const TargetColumn> columns,
                                         bool has_header) {
  return std::make_unique<SheetWriter>(std::move(output), columns, has_header);
}

}  // namespace wharf::xlsx
