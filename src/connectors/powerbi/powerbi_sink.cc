#include "connectors/powerbi/powerbi_sink.h"

#include <simdutf.h>

#include "base/strings.h"
#include "connectors/powerbi/columns.h"
#include "connectors/powerbi/push_table.h"

namespace wharf {
namespace powerbi {
namespace {

constexpr auto kSettings =
    std::to_array<std::string_view>({"tenant", "api", "login", "scope", "tables"});
constexpr std::string_view kForm = "powerbi://client@workspace/dataset?tenant=ID";

bool IsControl(unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; }

void CheckTableName(const std::string& name) {
  constexpr size_t kLongest = 100;
  const auto is_barred = [](unsigned char c) {
    return IsControl(c) ||
           std::string_view(R"(!"$%&'()*+,./:;<=>?[\]`{|})").contains(static_cast<char>(c));
  };
  if (!name.empty() && simdutf::utf16_length_from_utf8(name.data(), name.size()) <= kLongest &&
      std::ranges::none_of(name, is_barred))
    return;
  throw Error(Code::kUsage, "Power BI takes no table called {}", Quoted(name))
      .Hint("pass --table with up to 100 letters, digits, spaces and #-@^_~");
}

std::string DescribeForecast(std::chrono::seconds time) {
  return time.count() == 0 ? "the rate limits add no wait"
                           : "the rate limits make it take at least " +
                                 FormatSeconds(static_cast<double>(time.count()));
}

struct RowsPart : Part {
  Column objects;
  explicit RowsPart(Column rows) : Part(rows.size, rows.Bytes()), objects(std::move(rows)) {}
};

class PowerBiLoad : public Load {
 public:
  PowerBiLoad(PushTable& table, Journal journal, const LoadSpec& spec)
      : table_(table), journal_(std::move(journal)), spec_(spec) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return std::make_unique<RowsPart>(EncodeRows(columns, spec_.columns));
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) override {
    spool_.Add(static_cast<const RowsPart&>(*part).objects);
    RequireRoom(spool_.rows());
  }

  Receipt Finish(const KeyFeed& /*feed_keys*/) override {
    spool_.Finish();
    journal_.batches = spool_.batches();
    journal_.hash = spool_.hash();
    const uint64_t rows = table_.RowsAfter(journal_);
    RequireRoom(rows);
    table_.positions().NoteStaged();
    Receipt receipt = {
        .notes = {fmt::format("{}; {}", Counted(journal_.batches.size(), "request"),
                              DescribeForecast(table_.Forecast(journal_.batches.size(),
                                                               spool_.rows(), journal_.replaces))),
                  table_.Resumption(journal_)}};
    if (!table_.KeepsAllRows() && rows > kFifoRows)
      receipt.notes.emplace_back("the table keeps only its newest 200,000 rows");
    std::erase(receipt.notes, "");
    return receipt;
  }

  void Commit() override {
    journal_.positions = table_.positions().changes();
    table_.Deliver(std::move(journal_), spool_);
  }

 private:
  void RequireRoom(uint64_t rows) const {
    if (!table_.KeepsAllRows() || rows <= kMostRows) return;
    throw Error(Code::kLimit, "{} would have more than the {} rows that Power BI keeps",
                table_.Name(), FormatCount(kMostRows))
        .Hint(table_.KnowsRetention()
                  ? "choose rows with --where, or keep the newest in a new dataset with "
                    "--retention fifo"
                  : "if the dataset keeps only its newest rows, say so with --retention fifo");
  }

  PushTable& table_;
  Journal journal_;
  const LoadSpec& spec_;
  BatchSpool spool_;
};

class PowerBiSink : public Sink {
 public:
  PowerBiSink(web::Address address, const ExportRequest& request)
      : address_(std::move(address)), request_(request), table_(address_, request) {}

  std::string Name() const override { return table_.Name(); }

  std::optional<ExistingTarget> Open(const std::string& default_table) override {
    const std::string& name = request_.table.empty() ? default_table : request_.table;
    CheckTableName(name);
    table_.Open(name);
    if (!table_.Exists() && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
    if (!table_.Exists() && table_.TableCount() >= kMostTables)
      throw Error(Code::kLimit, "a dataset can have no more than {} tables", kMostTables);
    return std::nullopt;
  }

  /// Rows that stay keep the types of their columns.
  TargetColumn NewColumn(const Field& field) const override {
    for (const auto& [name, type] : table_.schema()) {
      if (request_.mode != Mode::kAppend || FoldCase(name) != FoldCase(field.name)) continue;
      if (const auto column = OldColumn({name, field.type, field.nullable}, type)) return *column;
    }
    return powerbi::NewColumn(field);
  }

  PositionStore* Positions() override { return &table_.positions(); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    if (spec.overlap)
      throw Error(Code::kRefused,
                  "Power BI can only remove all rows, not those of one range or partition")
          .Hint("--mode recreate replaces all");
    spec_ = spec;
    journal_ = {.replaces = request_.mode != Mode::kAppend,
                .schema = WantedSchema(),
                .is_incremental = request_.IsIncremental()};
    if (journal_.schema == table_.schema() || (!journal_.replaces && IsForeign()))
      journal_.schema.clear();
    const uint64_t rows = std::min(spec.expected_rows, 100 * kMostRows);
    return {.name = fmt::format("check and spool all rows, then {}{}send them in batches",
                                journal_.replaces && table_.Exists() ? "empty the table, " : "",
                                journal_.schema.empty() ? "" : "set its columns, "),
            .reason = fmt::format(
                "for about {} {}", Counted(rows, "row"),
                DescribeForecast(table_.Forecast((rows + kRequestRows - 1) / kRequestRows, rows,
                                                 journal_.replaces))),
            .caveat =
                "Power BI has no transaction, so readers see the rows as they arrive, and after a "
                "failure the next run sends the rest",
            .counts_in_target = true};
  }

  std::unique_ptr<Load> Begin() override {
    return std::make_unique<PowerBiLoad>(table_, journal_, spec_);
  }

 private:
  /// It may have rows under columns that are not known, which a new schema would remove.
  bool IsForeign() { return table_.schema().empty() && table_.positions().Count({.rows = 1}) > 0; }

  TableSchema WantedSchema() const {
    TableSchema schema = request_.mode == Mode::kAppend ? table_.schema() : TableSchema();
    std::set<std::string> names;
    for (const TargetColumn& column : spec_.columns) {
      if (std::ranges::any_of(column.name, IsControl) ||
          !names.insert(FoldCase(column.name)).second)
        throw Error(Code::kSchemaMismatch,
                    "Power BI takes no name that has a control character, or differs from another "
                    "only in case")
            .At({.column = column.name})
            .Hint("use --rename");
      if (!std::ranges::contains(schema, column.name, &TableSchema::value_type::first))
        schema.emplace_back(column.name, column.native_type);
    }
    if (schema.size() > kMostColumns)
      throw Error(Code::kLimit, "{} would have {} columns, and Power BI takes {}", Name(),
                  schema.size(), kMostColumns)
          .Hint("choose some with --columns");
    return schema;
  }

  web::Address address_;
  const ExportRequest& request_;
  PushTable table_;
  LoadSpec spec_;
  Journal journal_;
};

}  // namespace
}  // namespace powerbi

std::unique_ptr<Sink> MakePowerBiSink(const std::string& url, const ExportRequest& request) {
  if (request.KeepsLastOfKey())
    throw Error(Code::kUsage, "upsert, update and --key do not apply to Power BI")
        .Hint("append with --track, or overwrite");
  if (request.verify)
    throw Error(Code::kUsage,
                "--verify does not apply to Power BI, whose rows cannot be read back");
  web::Address address =
      web::Address::Parse(url, request.password_file, powerbi::kSettings, powerbi::kForm);
  if (address.path.size() > 1)
    throw Error(Code::kUsage, "the target's URL has more than a workspace and a dataset")
        .Hint("name the table with --table");
  for (const std::string& table : Split(address.Setting("tables"), ',')) {
    if (!table.empty()) powerbi::CheckTableName(table);
  }
  return std::make_unique<powerbi::PowerBiSink>(std::move(address), request);
}

}  // namespace wharf
