#include "connectors/files/read_back.h"

#include <ranges>

#include "connectors/files/file_table.h"
#include "engine/pipeline.h"
#include "types/convert.h"

namespace wharf {
namespace {

constexpr std::string_view kHint =
    "nothing was published; check the disk, and that no other program changes hidden files there";

/// A format without a type for NULL alone gives text in its place.
FieldType WithTextForNulls(FieldType type) {
  for (Field& child : type.children) child.type = WithTextForNulls(child.type);
  return type.kind == Kind::kNull ? FieldType::Of(Kind::kString) : type;
}

/// A row or value that does not fit spoils the digest.
Digest DigestOf(const Batch& batch, std::span<const TargetColumn> columns) {
  Digest digest = {.rows = batch.malformed.size()};
  std::vector<Column> values;
  Findings findings;
  for (const auto& [read, column] : std::views::zip(batch.columns, columns))
    values.push_back(column.type.kind == Kind::kNull
                         ? read
                         : Convert(read, WithTextForNulls(column.type), {}, findings));
  digest.Add(HashRows(values, columns));
  digest.sum += findings.invalid.size();
  return digest;
}

Digest DigestOf(const Source& file, std::span<const TargetColumn> columns,
                const Resources& resources) {
  // Names are not compared, since a format may spell them its own way.
  if (file.schema().empty()) return {};
  if (file.schema().size() != columns.size()) {
    throw Error(Code::kInvalidData, "{} columns were sent, and {} read back", columns.size(),
                file.schema().size());
  }
  ScanOptions options = {std::vector<bool>(columns.size(), true), resources.batch_bytes};
  for (const TargetColumn& column : columns) options.bound_for.push_back(column.type);
  Digest total;
  RunPipeline(*file.OpenScan(options), resources, [&](const Batch& batch) {
    return Delivery{sizeof(Digest),
                    [&total, digest = DigestOf(batch, columns)] { total += digest; }};
  });
  return total;
}

}  // namespace

DigestedPart::DigestedPart(std::unique_ptr<Part> encoded, std::span<const Column> values,
                           std::span<const TargetColumn> columns, bool digests)
    : Part(encoded->rows(), encoded->bytes()), encoded_(std::move(encoded)) {
  if (digests) digest_.Add(HashRows(values, columns));
}

Digest DigestOfFile(const InputFile& file, const TargetFormat& format,
                    std::span<const TargetColumn> columns, size_t threads, size_t memory) {
  const Resources resources = Resources::For({.threads = threads, .memory = memory});
  try {
    FileTable table({{file}}, format.read_back, 1);
    try {
      return DigestOf(table, columns, resources);
    } catch (const SchemaOutgrown&) {
      table.SurveyStructure();
      return DigestOf(table, columns, resources);
    }
  } catch (const Error& error) {
    if (error.code() != Code::kInvalidData) throw;
    throw Error(Code::kMismatch, "--verify: {}", error.what()).Hint(std::string(kHint));
  }
}

void RequireSameFiles(const Digest& sent, const Digest& found) {
  RequireSameRows(sent, found, kHint);
}

}  // namespace wharf
