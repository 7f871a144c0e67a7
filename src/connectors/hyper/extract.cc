#include "connectors/hyper/extract.h"

#include <fcntl.h>

#include <algorithm>

#include "base/cancel.h"
#include "base/room.h"
#include "base/strings.h"
#include "connectors/hyper/rows.h"

namespace wharf::hyper {
namespace {

/// Each COPY ends with a phase on one thread, so smaller files are slower.
constexpr uint64_t kFileBytes = 256 * kMiB;

struct EncodedRows : Part {
  std::unique_ptr<BytesPart> encoded;
  Digest digest;

  EncodedRows(std::unique_ptr<BytesPart> rows, std::span<const TargetColumn> columns)
      : Part(rows->rows(), rows->bytes()), encoded(std::move(rows)) {
    DigestRows(encoded->All(), columns, digest);
  }
};

std::string Definition(const std::string& table, std::span<const TargetColumn> columns) {
  std::vector<std::string> parts;
  for (const TargetColumn& column : columns)
    parts.push_back(fmt::format("{} {}{}", SqlName(column.name), column.native_type,
                                column.nullable ? "" : " NOT NULL"));
  return fmt::format("CREATE TABLE {} ({})", table, Join(parts, ", "));
}

std::string InExtract(const std::string& schema, std::string_view table) {
  return fmt::format("\"extract\".{}.{}", SqlName(schema), SqlName(table));
}

}  // namespace

TableName ExtractTable(const ExportRequest& request) {
  TableName name = TableName::Parse(request.table.empty() ? "Extract" : request.table);
  if (name.schema.empty()) name.schema = "Extract";
  return name;
}

Extract::Extract(Engine& engine, const std::filesystem::path& parent, const LoadSpec& spec,
                 const ExportRequest& request, bool lists_deleted)
    : engine_(engine),
      folder_(parent),
      spec_(spec),
      request_(request),
      lists_deleted_(lists_deleted),
      name_(ExtractTable(request)),
      columns_(spec.columns),
      staged_(spec.key.empty() ? InExtract(name_.schema, name_.name) : "scratch.public.events") {
  if (spec.key.empty()) return;
  columns_.append_range(spec.bookkeeping);
  columns_.push_back(NewColumn({std::string(kRowIdColumn), FieldType::Integer()}));
  // A row that deletes its key has no other values.
  for (TargetColumn& column : columns_) column.nullable = true;
}

Extract::~Extract() { stop_.request_stop(); }

std::unique_ptr<Part> Extract::Encode(std::span<const Column> columns) const {
  return std::make_unique<EncodedRows>(EncodeRows(columns, columns_), columns_);
}

void Extract::Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) {
  const auto& rows = static_cast<const EncodedRows&>(*part);
  const std::string_view bytes = rows.encoded->All();
  sent_ += rows.digest;
  if (!file_)
    file_.emplace(File::Open(folder() / std::to_string(files_++), O_WRONLY | O_CREAT))
        .Write(kCopyHeader);
  file_->Write(bytes);

  file_bytes_ += bytes.size();
  if (file_bytes_ >= kFileBytes) HandOver();
}

void Extract::HandOver() {
  copying_.valid() ? copying_.get() : Open();
  if (!file_) return;
  copying_ = std::async(std::launch::async, [this, file = file_->name()] {
    StopThisThreadOn(stop_.get_token());
    Run(fmt::format("COPY {} FROM {} (FORMAT hyperbinary)", staged_, Enclose(file, '\'')));
    std::filesystem::remove(file);
  });
  file_.reset();
  file_bytes_ = 0;
}

uint64_t Extract::Run(const std::string& sql) {
  try {
    return connection_->Query(sql).Affected();
  } catch (const postgres::ServerError& error) {
    engine_.RequireRoom();
    // The engine may have given the room back by now.
    if (IsDiskFull(folder()) || error.Explanation().contains("growing the database file failed"))
      throw NoRoomFor("the extract in " + folder().parent_path().string());
    throw Error(Code::kDatabase, "Hyper: {}", error.Explanation());
  } catch (const Error& error) {
    if (error.code() != Code::kUnavailable) throw;
    throw Error(Code::kUnavailable, "the Hyper engine has ended");
  }
}

void Extract::Open() {
  connection_ = engine_.Connect();
  const auto create = [&](const std::string& file, std::string_view alias,
                          std::span<const TargetColumn> columns) {
    Run(fmt::format("CREATE DATABASE {} WITH VERSION {}", SqlName(file), FormatVersion(columns)));
    Run(fmt::format("ATTACH DATABASE {} AS {}", SqlName(file), SqlName(alias)));
  };
  create(path(), "extract", spec_.columns);
  Run("CREATE SCHEMA IF NOT EXISTS \"extract\"." + SqlName(name_.schema));
  Run(Definition(InExtract(name_.schema, name_.name), spec_.columns));
  if (spec_.key.empty()) return;
  create(folder() / "scratch.hyper", "scratch", columns_);
  Run(Definition(staged_, columns_));
}

Receipt Extract::Finish(const KeyFeed& /*feed_keys*/) {
  HandOver();
  if (copying_.valid()) copying_.get();
  if (request_.verify) Verify();
  const Receipt receipt = spec_.key.empty() ? Receipt() : KeepLastEvents();
  Run("DETACH DATABASE \"extract\"");
  return receipt;
}

void Extract::Verify() {
  Run(fmt::format("COPY {} TO STDOUT (FORMAT hyperbinary)", staged_));
  Digest found;
  std::string unread;
  size_t header = kCopyHeader.size();
  connection_->ReceiveCopyData([&](std::string_view bytes) {
    const size_t skipped = std::min(header, bytes.size());
    header -= skipped;
    unread += bytes.substr(skipped);
    unread.erase(0, DigestRows(unread, columns_, found));
  });
  RequireSameRows(sent_, found, "");
}

Receipt Extract::KeepLastEvents() {
  // The engine holds a window in memory, so only keys and row ids go through it.
  const std::string winners = fmt::format(
      "FROM {0} WHERE {1} IN (SELECT {1} FROM (SELECT {1}, row_number() OVER (PARTITION BY {2} "
      "ORDER BY {3}{1} DESC) "
      "AS _wharf_place FROM {0}) events WHERE _wharf_place = 1)",
      staged_, kRowIdColumn, SqlNames(spec_.key),
      spec_.order_by.empty() ? "" : SqlName(spec_.order_by) + " DESC, ");
  const std::string deletes = request_.delete_flag.empty()
                                  ? "false"
                                  : fmt::format("coalesce({} = 1, false)", kDeleteColumn);
  const uint64_t written =
      Run(fmt::format("INSERT INTO {} SELECT {} {} AND NOT {}", InExtract(name_.schema, name_.name),
                      SqlNames(NamesOf(spec_.columns)), winners, deletes));
  uint64_t deleted = 0;
  if (!request_.delete_flag.empty()) {
    const std::string table =
        lists_deleted_ ? InExtract(name_.schema, kDeletedTable) : "scratch.public.deleted";
    std::vector<TargetColumn> key = spec_.columns;
    std::erase_if(key, [&](const TargetColumn& column) {
      return !std::ranges::contains(spec_.key, column.name);
    });
    Run(Definition(table, key));
    deleted = Run(fmt::format("INSERT INTO {} SELECT {} {} AND {}", table, SqlNames(NamesOf(key)),
                              winners, deletes));
  }
  return {.deleted = deleted, .skipped = sent_.rows - written - deleted};
}

}  // namespace wharf::hyper
