#include "connectors/files/true_cause.h"

namespace wharf {
namespace {

template <typename Action>
auto Watching(Action action) {
  try {
    return action();
  } catch (...) {
    WatchedFailure() = std::current_exception();
    throw;
  }
}

class WatchedInput : public Input {
 public:
  explicit WatchedInput(std::shared_ptr<Input> input) : input_(std::move(input)) {}

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    return Watching([&] { return input_->ReadAt(offset, out); });
  }
  uint64_t Size() override { return input_->Size(); }

 private:
  std::shared_ptr<Input> input_;
};

}  // namespace

InputFile Watched(InputFile file) {
  file.open = [open = std::move(file.open)] { return std::make_shared<WatchedInput>(open()); };
  return file;
}

Output Watched(Output output) {
  return [output = std::move(output)](std::string_view bytes) { Watching([&] { output(bytes); }); };
}

std::exception_ptr& WatchedFailure() {
  thread_local std::exception_ptr failure;
  return failure;
}

}  // namespace wharf
