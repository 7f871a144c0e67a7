#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/request.h"

namespace wharf::cli {

/// What the arguments ask for.
struct Command {
  enum class Verb : uint8_t {
    kPrint,
    kExport,
    kInspect,
    kShowState,
    kResetState,
    kTask,
    kInstall,
    kOther
  };

  Verb verb = Verb::kPrint;
  /// For kPrint: the help or the version. For kInstall: a package's file, if one is given.
  std::string text;
  ExportRequest request;
  bool json = false;
  /// For kInspect.
  size_t first_rows = 10;
  /// For kResetState.
  bool all = false;
  /// For kOther.
  std::function<int()> run;
};

/// Throws `Code::kUsage`, with a message that shows no secret among the arguments.
Command ParseCommandLine(std::span<const std::string> arguments);

}  // namespace wharf::cli
