#include "connectors/sql/call_sink.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sql/row_feed.h"
#include "formats/format.h"

namespace wharf {
namespace {

/// Encodes each row as a statement.
class CallWriter : public BulkWriter {
 public:
  /// `order` has, for each parameter, the column that gives it.
  CallWriter(Database& database, std::string call, std::vector<size_t> order)
      : database_(database), call_(std::move(call)), order_(std::move(order)) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    Buffer text;
    std::vector<uint32_t> ends;
    for (uint32_t row = 0; row < columns.front().size; ++row) {
      std::vector<std::string> arguments;
      arguments.reserve(order_.size());
      for (const size_t index : order_) {
        const Column& column = columns[index];
        arguments.push_back(column.IsNull(row) ? "NULL"
                                               : database_.Constant(column.Take({&row, 1})));
      }
      text.Append(fmt::format("{}({})", call_, Join(arguments, ", ")));
      ends.push_back(text.size());
    }
    return std::make_unique<BytesPart>(columns.front().size, std::move(text), std::move(ends));
  }

  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override {
    for (size_t row = begin; row < end; ++row) {
      try {
        database_.Call(std::string(static_cast<const BytesPart&>(*part).Rows(row, row + 1)));
      } catch (const RowRefused& refused) {
        throw RowRefused(refused.refusal(), std::exchange(called_, 0));
      }
      ++called_;
    }
  }

  uint64_t Flush() override { return std::exchange(called_, 0); }

 private:
  Database& database_;
  std::string call_;
  std::vector<size_t> order_;
  uint64_t called_ = 0;
};

class CallLoad : public RowFeed {
 public:
  CallLoad(Database& database, std::unique_ptr<BulkWriter> writer, Options options)
      : RowFeed(database, std::move(writer), std::move(options)), database_(database) {}

  void Commit() override { database_.Commit(); }

 private:
  Database& database_;
};

class CallSink : public Sink {
 public:
  CallSink(std::unique_ptr<Database> database, const ExportRequest& request)
      : database_(std::move(database)), request_(request), name_(TableName::Parse(request.call)) {}

  std::string Name() const override {
    return fmt::format("procedure {} in {}", Quoted(name_.Text()), database_->Name());
  }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    std::vector<Routine> routines = database_->OpenRoutines(name_);
    if (routines.empty()) throw Error(Code::kNotFound, "{} does not exist", Name());
    if (routines.size() > 1) {
      throw Error(Code::kAmbiguous, "{} has {} forms", Name(), routines.size())
          .Hint("call one that has a name of its own");
    }
    routine_ = std::move(routines.front());
    if (routine_.parameters.empty())
      throw Error(Code::kSchemaMismatch, "{} has no parameters", Name());
    return ExistingTarget{routine_.parameters};
  }

  TargetColumn NewColumn(const Field& field) const override { return database_->NewColumn(field); }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    order_.clear();
    for (const TargetColumn& parameter : routine_.parameters) {
      const auto column = std::ranges::find(spec.columns, parameter.name, &TargetColumn::name);
      if (column == spec.columns.end()) {
        throw Error(Code::kSchemaMismatch,
                    "{} needs a value for {}, which the source does not have", Name(),
                    Quoted(parameter.name));
      }
      order_.push_back(column - spec.columns.begin());
    }
    return {.name = "a call for each row", .statements = {routine_.call + "(...)"}};
  }

  std::unique_ptr<Load> Begin() override {
    const Recipe recipe = {.isolates = spec_.careful || request_.on_invalid != OnInvalid::kAbort};
    return std::make_unique<CallLoad>(
        *database_, std::make_unique<CallWriter>(*database_, routine_.call, order_),
        RowFeed::OptionsFor(recipe, spec_, request_));
  }

 private:
  std::unique_ptr<Database> database_;
  const ExportRequest& request_;
  TableName name_;
  Routine routine_;
  LoadSpec spec_;
  std::vector<size_t> order_;
};

}  // namespace

std::unique_ptr<Sink> MakeCallSink(std::unique_ptr<Database> database,
                                   const ExportRequest& request) {
  return std::make_unique<CallSink>(std::move(database), request);
}

}  // namespace wharf
