#include "connectors/hive/session.h"

#include <Service.h>

#include <array>
#include <thread>

#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/hive/transports.h"
#include "types/render.h"

namespace wharf::hive {
namespace {

using namespace std::chrono_literals;
using Client = wire::ServiceClient;

/// The first version whose results come in columns.
constexpr int32_t kProtocol = 5;
constexpr int32_t kProductName = 17;
enum StatusCode : uint8_t { kError = 3, kInvalidHandle };
enum State : uint8_t { kInitialized = 0, kRunning = 1, kFinished = 2, kPending = 7 };

/// By their numbers.
constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string", "timestamp",
     "binary", "array", "map", "struct", "uniontype", "user_defined", "decimal", "void", "date"});

/// Without the names of Java's classes before it, and the stack or plan after it.
std::string Gist(std::string_view message) {
  message = message.substr(0, message.find('\n'));
  constexpr std::string_view kClassEnd = "Exception: ";
  if (const size_t last = message.rfind(kClassEnd); last != std::string_view::npos)
    message.remove_prefix(last + kClassEnd.size());
  return message.empty() ? "no reason was given" : std::string(message);
}

Error Refusal(const Address& address, const std::string& message) {
  const bool has_expired = message.contains("Invalid SessionHandle");
  return {has_expired ? Code::kUnavailable : Code::kDatabase, "{}: {}", address.Name(),
          Gist(message)};
}

std::string TypeName(const wire::TypeEntries& type) {
  if (type.entries.empty()) return "string";
  wire::PrimitiveType primitive = type.entries.front().primitive;
  const std::string_view name =
      std::cmp_less(static_cast<uint32_t>(primitive.id), kTypeNames.size())
          ? kTypeNames[primitive.id]
          : "string";
  if (name != "decimal") return std::string(name);
  auto& qualifiers = primitive.qualifiers.by_name;
  return fmt::format("decimal({},{})", qualifiers["precision"].number, qualifiers["scale"].number);
}

/// A column of that many rows, with only its NULL marks.
Column Marked(FieldType type, size_t rows, std::string_view bits) {
  Column column(std::move(type), rows);
  uint8_t* const nulls = column.CopyNulls();
  for (size_t row = 0; row < std::min(rows, 8 * bits.size()); ++row)
    nulls[row] = bits[row / 8] >> row % 8 & 1;
  return column;
}

template <typename Value, typename Sent>
Column Numbers(const Sent& sent, FieldType type) {
  Column column = Marked(std::move(type), sent.values.size(), sent.nulls);
  std::ranges::copy(sent.values, column.AllocateValues<Value>());
  return column;
}

Column ToColumn(const wire::Values& sent) {
  if (sent.__isset.booleans) return Numbers<uint8_t>(sent.booleans, FieldType::Of(Kind::kBoolean));
  if (sent.__isset.integers8) return Numbers<int64_t>(sent.integers8, FieldType::Integer());
  if (sent.__isset.integers16) return Numbers<int64_t>(sent.integers16, FieldType::Integer());
  if (sent.__isset.integers32) return Numbers<int64_t>(sent.integers32, FieldType::Integer());
  if (sent.__isset.integers64) return Numbers<int64_t>(sent.integers64, FieldType::Integer());
  if (sent.__isset.floats) return Numbers<double>(sent.floats, FieldType::Float());
  const wire::Texts& texts = sent.__isset.bytes ? sent.bytes : sent.texts;
  const FieldType type = FieldType::Of(Kind::kBinary);
  TextBuilder builder(type, texts.values.size(), 0);
  for (const std::string& text : texts.values) {
    if (text.size() > kMaxFieldBytes) throw Error(Code::kLimit, "a value is larger than 256 MiB");
    builder.bytes().Append(text);
    builder.EndRow();
  }
  return builder.Finish(Marked(type, texts.values.size(), texts.nulls));
}

}  // namespace

struct Session::Link {
  Patience patience;
  std::unique_ptr<Client> client;
  std::optional<wire::SessionRequest> session;
  std::optional<wire::OperationRequest> operation;
  std::optional<bool> is_spark;
};

// NOLINTBEGIN(bugprone-unchecked-optional-access): a handle is set before any call that needs it.

Session::Session(Address address) : address_(std::move(address)), link_(std::make_unique<Link>()) {}

Session::~Session() {
  if (!link_->session) return;
  try {
    link_->patience = {};
    link_->patience.grace = 2s;
    link_->patience.deadline = Patience::Clock::now() + 2s;
    wire::Reply reply;
    if (is_lost_) {
      // Handles hold on any connection. The old one stays until then, since a server that sees it
      // close forgets the statement without stopping it.
      Client fresh(Connect(address_, link_->patience));
      if (link_->operation) fresh.CancelOperation(reply, *link_->operation);
      fresh.CloseSession(reply, *link_->session);
    } else {
      link_->client->CloseSession(reply, *link_->session);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the server times it out.
  }
}

template <typename Action>
void Session::Exchange(Action action) {
  if (std::exchange(is_lost_, true))
    throw Error(Code::kUnavailable, "lost the connection to {}", address_.Name());
  link_->patience.grace = uninterrupted_ > 0 ? 30s : 0s;
  try {
    action();
  } catch (const apache::thrift::TException& error) {
    throw Error(Code::kIo, "{} does not answer as HiveServer2 does: {}", address_.Name(),
                Gist(error.what()));
  }
  is_lost_ = false;
}

template <typename Reply, typename Method, typename Request>
Reply Session::Call(Method method, const Request& request) {
  Reply reply;
  Exchange([&] { std::invoke(method, *link_->client, reply, request); });
  if (reply.status.code != kError && reply.status.code != kInvalidHandle) return reply;
  Error refusal = Refusal(address_, reply.status.message);
  is_lost_ = refusal.code() == Code::kUnavailable;
  throw Error(std::move(refusal));
}

void Session::Open() {
  if (link_->session) return;
  wire::OpenRequest request;
  request.protocol = kProtocol;
  request.user = address_.user;
  // Otherwise Hive puts a table's name before that of each column.
  request.configuration = {{"use:database", address_.database},
                           {"set:hiveconf:hive.resultset.use.unique.column.names", "false"}};
  link_->patience.deadline = Patience::Clock::now() + address_.login_timeout;
  try {
    Exchange([&] { link_->client = std::make_unique<Client>(Connect(address_, link_->patience)); });
    link_->session.emplace().session = Call<wire::OpenReply>(&Client::OpenSession, request).session;
  } catch (Error& error) {
    link_->session.reset();
    const bool is_misunderstood = error.code() == Code::kUnavailable || error.code() == Code::kIo;
    if (!is_misunderstood || !error.hint().empty()) throw;
    throw std::move(error).Hint(
        "check the port, and that the URL says what the server needs: ;auth=noSasl, "
        ";transportMode=http or ;ssl=true");
  }
  link_->patience.deadline = Patience::Clock::time_point::max();
}

bool Session::IsSpark() {
  Open();
  if (!link_->is_spark) {
    wire::InfoRequest request;
    request.session = link_->session->session;
    request.topic = kProductName;
    link_->is_spark = Call<wire::InfoReply>(&Client::GetInfo, request).info.text.contains("Spark");
  }
  return *link_->is_spark;
}

void Session::Execute(const std::string& sql) {
  Open();
  if (const auto last = std::exchange(link_->operation, std::nullopt))
    Call<wire::Reply>(&Client::CloseOperation, *last);
  wire::StatementRequest request;
  request.session = link_->session->session;
  request.statement = sql;
  request.in_background = true;
  const auto reply = Call<wire::StatementReply>(&Client::ExecuteStatement, request);
  link_->operation.emplace().operation = reply.operation;
  Await();
}

void Session::Await() {
  // Most servers hold each reply back until the statement ends, or for some seconds.
  for (auto pause = 1ms;; pause = std::min(2 * pause, kCancelPollInterval)) {
    const auto reply = Call<wire::StateReply>(&Client::GetOperationStatus, *link_->operation);
    if (reply.state == kFinished) return;
    if (reply.state != kInitialized && reply.state != kRunning && reply.state != kPending) {
      throw Refusal(address_,
                    reply.message.empty() ? "the statement was cancelled" : reply.message);
    }
    Exchange([&] { link_->patience.Allows(); });
    std::this_thread::sleep_for(pause);
  }
}

std::vector<ResultColumn> Session::Columns() {
  const auto reply = Call<wire::MetadataReply>(&Client::GetResultSetMetadata, *link_->operation);
  std::vector<ResultColumn> columns;
  columns.reserve(reply.schema.columns.size());
  for (const wire::ColumnDescription& column : reply.schema.columns)
    columns.push_back({column.name, TypeName(column.type)});
  return columns;
}

std::vector<Column> Session::Fetch(size_t most_rows) {
  if (!link_->operation->operation.has_rows) return {};
  wire::FetchRequest request;
  request.operation = link_->operation->operation;
  request.most_rows = static_cast<int64_t>(most_rows);
  const auto reply = Call<wire::FetchReply>(&Client::FetchResults, request);
  if (reply.rows.__isset.encoded) {
    throw Error(Code::kRefused, "{} sends rows in a form that is not supported", address_.Name())
        .Hint("turn hive.server2.thrift.resultset.serialize.in.tasks off");
  }
  std::vector<Column> columns;
  for (const wire::Values& values : reply.rows.columns) {
    if (columns.emplace_back(ToColumn(values)).size != columns.front().size)
      throw Error(Code::kIo, "{} sent columns of different lengths", address_.Name());
  }
  // The reply's own word on whether more rows follow is not to be relied on.
  if (!columns.empty() && columns.front().size == 0) columns.clear();
  return columns;
}

TextRows Session::Rows(const std::string& sql) {
  constexpr size_t kRowsAtOnce = 10'000;
  Execute(sql);
  TextRows rows;
  for (std::vector<Column> columns; !(columns = Fetch(kRowsAtOnce)).empty();) {
    for (Column& column : columns) {
      if (!column.type.IsStoredAsText()) column = Render(column);
    }
    for (size_t row = 0; row < columns.front().size; ++row) {
      std::vector<std::string>& texts = rows.emplace_back();
      for (const Column& column : columns)
        texts.emplace_back(column.IsNull(row) ? "" : column.Text(row));
    }
  }
  return rows;
}

// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace wharf::hive
