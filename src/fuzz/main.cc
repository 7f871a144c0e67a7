// A libFuzzer target for the reader that WHARF_FUZZ_FORMAT names; without that, for whichever
// reader and decompressor the bytes call for. It may refuse an input only by throwing an `Error`.

#include <algorithm>
#include <cstdlib>

#include "formats/orc/orc_reader.h"
#include "formats/registry/formats.h"
#include "types/convert.h"
#include "types/inference.h"
#include "types/render.h"

namespace wharf {
namespace {

class MemoryInput : public Input {
 public:
  explicit MemoryInput(std::string_view bytes) : bytes_(bytes) {}
  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    return offset < bytes_.size() ? bytes_.copy(out.data(), out.size(), offset) : 0;
  }
  uint64_t Size() override { return bytes_.size(); }

 private:
  std::string_view bytes_;
};

/// Chosen by the length, so that every input is still a plain file.
ReadOptions OptionsFor(size_t size) {
  const char* format = std::getenv("WHARF_FUZZ_FORMAT");  // NOLINT(concurrency-mt-unsafe)
  ReadOptions options = {.format = format == nullptr ? "" : format};
  options.surveys_structure = size % 2 == 1;
  const bool is_delimited = options.format == "csv" || options.format == "hive";
  if (is_delimited && size % 3 == 0) options.escape = '\\';
  if (is_delimited && size % 5 == 0) options.skip_footer = 1;
  options.trim = options.format == "csv" && size % 7 == 0;
  return options;
}

/// Takes every value through inference, conversion and rendering.
void Exercise(const Batch& batch, const Schema& schema) {
  for (size_t i = 0; i < schema.size(); ++i) {
    const Column& column = batch.columns.at(i);
    if (column.size != batch.rows) std::abort();
    FieldType type = schema[i].type;
    ConvertOptions options;
    if (type.kind == Kind::kUntyped) {
      const TextColumnRules rules = {.goal = TextColumnRules::Goal::kType};
      TextProfile profile;
      profile.Add(batch, i, rules);
      const Inferred inferred = Infer({&profile, 1}, {&rules, 1}).front();
      type = inferred.type;
      options.spelling = inferred.spelling;
    }
    Findings findings;
    Render(Convert(column, type, options, findings));
  }
}

std::vector<OpenedFile> Open(const InputFile& file, const ReadOptions& options) {
  if (options.format != "orc") return OpenDataFiles(file, options);
  // The registry would load it from the module, which has no instrumentation.
  std::vector<OpenedFile> opened(1);
  opened.front().reader = orc::OpenReader(file, options);
  if (opened.front().reader == nullptr) opened.clear();
  return opened;
}

void Read(std::string_view bytes) {
  const InputFile file = {"input", [&] { return std::make_shared<MemoryInput>(bytes); }};
  for (const OpenedFile& opened : Open(file, OptionsFor(bytes.size()))) {
    const Schema& schema = opened.reader->schema();
    constexpr size_t kSmallBatchBytes = 256;
    const auto scan = opened.reader->OpenScan({std::vector(schema.size(), true), kSmallBatchBytes});
    // A few bytes may rightly stand for very many rows.
    size_t batches_left = 50;
    while (const auto split = batches_left > 0 ? scan->NextSplit() : nullptr) {
      while (const auto batch = batches_left > 0 ? split->NextBatch() : std::nullopt) {
        Exercise(*batch, schema);
        --batches_left;
      }
    }
  }
}

}  // namespace
}  // namespace wharf

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    wharf::Read({reinterpret_cast<const char*>(data), size});
  } catch (const wharf::Error& error) {
    // Arrow's own readers are in a module that this build lacks.
    if (error.code() == wharf::Code::kInternal && !error.cause().contains("libwharf-arrow")) throw;
  }
  return 0;
}
