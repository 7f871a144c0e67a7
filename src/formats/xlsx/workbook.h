#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compression/unpacked_file.h"
#include "formats/xlsx/dates.h"

namespace wharf::xlsx {

struct Sheet {
  std::string name;
  bool is_hidden = false;
  UnpackedFile cells;
};

/// What the small parts of a workbook say.
struct Workbook {
  /// Without those that are only a chart.
  std::vector<Sheet> sheets;
  std::optional<InputFile> shared_strings;
  /// For each style of cell.
  std::vector<Shown> styles;
  bool from_1904 = false;

  static Workbook Open(const InputFile& file);

  /// By its name, else by its number from 1. The default is the first that is not hidden.
  const Sheet& Choose(const std::string& wanted, const std::string& file) const;
  /// For a message.
  std::string NamesBut(const Sheet* left_out) const;
};

}  // namespace wharf::xlsx
