#pragma once

#include <cstdint>
#include <string_view>

#include "formats/format.h"

namespace wharf {

/// One row of the table of formats.
struct KnownFormat {
  /// What it is, and the options that apply to it.
  enum Trait : uint16_t {
    kText = 1 << 0,  ///< It has an encoding, and is compressed as a whole.
    kBinary = 1 << 1,
    kReadOnly = 1 << 2,
    kRows = 1 << 3,  ///< Lines of cells, perhaps with a header, titles and a footer.
    kDelimiter = 1 << 4,
    kQuote = 1 << 5,
    kEscape = 1 << 6,
    kCollections = 1 << 7,
    kKeys = 1 << 8,
    kSheets = 1 << 9,
    kRecordPath = 1 << 10,
    kFormulas = 1 << 11,  ///< Spreadsheets open it.
    kSqoop = 1 << 12,
    /// Its folders may hold binary files too, to which the options for text do not apply.
    kBesideBinary = 1 << 13,
  };

  std::string_view name;
  /// With spaces between them. Each extension is a name too, and the first is given to new files.
  std::string_view extensions;
  const Format& (*get)();
  uint16_t traits;

  bool Has(uint16_t any) const { return (traits & any) != 0; }
};

/// In any letter case. Throws `Code::kUsage` if there is none.
const KnownFormat& FormatNamed(std::string_view name);

/// Null if no format has it. `extension` is in lower case, without its point.
const KnownFormat* FormatWithExtension(std::string_view extension);

/// These throw `Code::kUsage` for an option that means nothing to `format`.
void RefuseForeignOptions(const KnownFormat& format, const ReadOptions& options,
                          const std::string& file);
void RefuseForeignOptions(const KnownFormat& format, const WriteOptions& options);

}  // namespace wharf
