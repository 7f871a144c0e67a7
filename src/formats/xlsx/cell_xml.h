#pragma once

#include <string>

#include "types/findings.h"

namespace wharf::xlsx {

/// A `<c>` element for each value, less the `>` that ends it. Cells have no references, so that a
/// batch need not know where on the sheet it will lie.
Column CellXml(const Column& column);
/// The same for the texts of a header.
Column HeaderXml(const Column& names);

/// The content of the style sheet that those cells refer to.
std::string StylesXml();

/// Finds the values whose text is too long for a cell.
void CheckCellLength(const Column& column, Findings& findings);

}  // namespace wharf::xlsx
