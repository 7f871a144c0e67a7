#include "connectors/sql/read_back.h"

#include "base/cancel.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/sql/text_rows.h"
#include "types/convert.h"

namespace wharf {

void ReadValues(Database& database, const std::string& rows, std::span<const TargetColumn> columns,
                const ValueReader& read) {
  TextRows gathered(std::vector(columns.size(), FieldType::Of(Kind::kUntyped)));
  const auto flush = [&] {
    ThrowIfStopRequested();
    std::vector<Column> values = gathered.Finish();
    Findings findings;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!columns[i].respells) values[i] = Convert(values[i], columns[i].type, {}, findings);
    }
    read(values, findings);
  };
  std::vector<std::string> texts;
  for (const TargetColumn& column : columns) texts.push_back(database.ExactText(column));
  database.Read(fmt::format("SELECT {} FROM {}", Join(texts, ", "), rows), [&](auto row) {
    gathered.Add(row);
    if (gathered.bytes() >= 256 * kKiB) flush();
  });
  flush();
}

Digest ReadDigest(Database& database, const std::string& table,
                  std::span<const TargetColumn> columns) {
  Digest digest;
  // A value that does not read back is NULL, and so shows in the digest.
  ReadValues(database, table, columns,
             [&](auto values, const Findings&) { digest.Add(HashRows(values, columns)); });
  return digest;
}

}  // namespace wharf
