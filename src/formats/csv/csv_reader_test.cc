#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "formats/csv/csv_format.h"

namespace wharf {
namespace {

class TextInput : public Input {
 public:
  explicit TextInput(std::string_view text) : text_(text) {}

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    return text_.copy(out.data(), out.size(), std::min<size_t>(offset, text_.size()));
  }
  uint64_t Size() override { return text_.size(); }

 private:
  std::string_view text_;
};

/// Everything that reading `text` gives, in order of line.
std::string Transcript(std::string_view text, size_t block_bytes, bool trim = false) {
  const auto reader =
      CsvFormat(',').Open({"a.csv", [&] { return std::make_shared<TextInput>(text); }},
                          {.delimiter = ',', .skip_lines = 0, .trim = trim});
  const auto scan = reader->OpenScan({std::vector(reader->schema().size(), true), block_bytes});
  std::string transcript;
  uint64_t blank_rows = 0;
  while (const auto split = scan->NextSplit()) {
    const Batch batch = split->NextBatch().value_or(Batch());
    auto malformed = batch.malformed.begin();
    for (size_t row = 0; row <= batch.rows; ++row) {
      const uint64_t line = row < batch.rows ? batch.Line(row) : UINT64_MAX;
      for (; malformed != batch.malformed.end() && malformed->line < line; ++malformed) {
        transcript +=
            fmt::format("{}!{} {}\n", malformed->line, malformed->text, malformed->reason);
      }
      if (row == batch.rows) break;
      transcript += std::to_string(line);
      for (const Column& column : batch.columns) {
        transcript += column.IsNull(row) ? "-" : fmt::format("[{}]", column.Text(row));
      }
      transcript += '\n';
    }
    blank_rows += batch.blank_rows;
  }
  return transcript + fmt::format("{} blank", blank_rows);
}

TEST(CsvReader, GivesEachRecordItsLine) {
  EXPECT_EQ(
      Transcript("a,b\n\"x\n\"\"y\",\n\n1\n\"\",\"p\"q\r\n\"\",5\" disk\n\"open,1\n2,3", 4096),
      "2[x\n\"y]-\n"
      "5!1 has 1 field, not 2\n"
      "6!\"\",\"p\"q has text after a closing quote\n"
      "7[][5\" disk]\n"
      "8!\"open,1 has a quote that is not closed\n"
      "9[2][3]\n"
      "1 blank");
}

TEST(CsvReader, GivesTheSameWhateverTheBlockSize) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): to be repeatable.
  const std::vector<std::string> pieces = {
      ",",    ",",   "\n",  "\n", "\r\n", "\r", "\"",
      "\"\"", ",\"", "\",", " ",  "x",    "é",  std::string(61, 'y')};
  for (int round = 0; round < 600; ++round) {
    std::string text = round % 3 == 0 ? "a\n" : round % 3 == 1 ? "a,b\n" : "a,b,c\r\n";
    for (size_t left = random() % 80; left > 0; --left) text += pieces[random() % pieces.size()];
    const bool trim = round % 2 == 0;
    const std::string whole = Transcript(text, 1 << 16, trim);
    for (const size_t block_bytes : {1, 2, 3, 7, 63, 64, 65}) {
      ASSERT_EQ(Transcript(text, block_bytes, trim), whole)
          << block_bytes << " bytes of " << testing::PrintToString(text);
    }
  }
}

}  // namespace
}  // namespace wharf
