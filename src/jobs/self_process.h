#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/child_process.h"

namespace wharf {

/// This program once more, with a pipe for its standard output.
class SelfProcess {
 public:
  SelfProcess(std::vector<std::string> arguments, const File& input, const File& log);

  /// It ends when the process does.
  const File& output() const { return *output_; }
  ChildProcess& process() { return *process_; }

 private:
  std::unique_ptr<File> output_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace wharf
