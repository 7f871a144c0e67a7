#pragma once

#include <string>

#include "connectors/sql/table.h"

namespace wharf::hyper {

/// Writes a `.tdsx` at `path`: a zip of the extract, and of a `.tds` that describes its table as
/// the data source `name`.
void WritePackaged(const std::string& extract, const TableName& table, const std::string& name,
                   const std::string& path);

/// As an attribute's value, with its quotes. Throws for a character that XML cannot hold.
std::string XmlAttribute(std::string_view text);

/// Throws for Tableau's retired format, by its name or ending.
void RefuseTde(std::string_view format);

}  // namespace wharf::hyper
