#include "connectors/hyper/packaged.h"

#include <fcntl.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/strings.h"
#include "base/units.h"
#include "formats/compression/zip_writer.h"

namespace wharf::hyper {
namespace {

constexpr std::string_view kExtractMember = "Data/Extracts/extract.hyper";

std::string Bracketed(const std::string& name) { return "[" + ReplaceAll(name, "]", "]]") + "]"; }

std::string Description(const TableName& table, const std::string& name) {
  return fmt::format(R"(<?xml version="1.0" encoding="utf-8"?>
<datasource formatted-name={0} inline="true" version="18.1">
  <connection class="federated">
    <named-connections>
      <named-connection caption={0} name="hyper.extract">
        <connection class="hyper" dbname="{1}" schema={2} tablename={3}/>
      </named-connection>
    </named-connections>
    <relation connection="hyper.extract" name={3} table={4} type="table"/>
  </connection>
</datasource>
)",
                     XmlAttribute(name), kExtractMember, XmlAttribute(table.schema),
                     XmlAttribute(table.name),
                     XmlAttribute(Bracketed(table.schema) + "." + Bracketed(table.name)));
}

}  // namespace

void WritePackaged(const std::string& extract, const TableName& table, const std::string& name,
                   const std::string& path) {
  File file = File::Open(path, O_WRONLY | O_CREAT | O_EXCL);
  ZipWriter zip([&](std::string_view bytes) { file.WriteBehind(bytes); });
  zip.Add("datasource.tds", Description(table, name));
  zip.StartMember(std::string(kExtractMember));
  const File content = File::Open(extract, O_RDONLY);
  std::string block(4 * kMiB, '\0');
  while (const size_t count = content.ReadSome(block))
    zip.Append(Compress(Compression::kZip, {block.data(), count}));
  zip.Finish();
}

std::string XmlAttribute(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_markup = std::string_view("\"&<>\t\n\r").contains(c);
    if (!is_markup && static_cast<unsigned char>(c) < ' ')
      throw Error(Code::kUsage, "Tableau takes no control character in a name or password");
    quoted += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

void RefuseTde(std::string_view format) {
  if (!EqualsIgnoringAsciiCase(format, "tde")) return;
  throw Error(Code::kUsage, "Tableau has retired the TDE format")
      .Hint("its successor is Hyper: write a .hyper file, or pass --to-format hyper");
}

}  // namespace wharf::hyper
