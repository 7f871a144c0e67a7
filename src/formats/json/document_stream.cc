#include "formats/json/document_stream.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/records/record_parser.h"
#include "formats/records/text_window.h"

namespace wharf::json {
namespace {

using records::RecordBlock;

class DocumentStream : public records::RecordStream {
 public:
  DocumentStream(const InputFile& file, const ReadOptions& options, Layout layout,
                 size_t block_bytes)
      : window_(file, options, block_bytes), layout_(std::move(layout)) {}

  std::vector<std::string> Notes() const override { return layout_.notes; }

  records::PendingBlock Next() override {
    while (true) {
      window_.Extend();
      const std::string_view text = window_.text();
      cursor_.Start(text);
      size_t used = 0;
      while (!cursor_.AtEnd() && Step()) used = cursor_.at() - text.data();
      // The records go first, since a fault in one of them may be what has stopped the walk.
      if (!found_.empty()) return TakeBlock(used);
      cursor_.Start(text.substr(used));
      const bool is_used_up = cursor_.AtEnd();
      if (!is_used_up) RefuseFault(text);
      if (is_used_up || used > 0) window_.Take(is_used_up ? text.size() : used);
      if (!window_.has_more()) return Finish();
    }
  }

 private:
  static constexpr size_t kOffPath = SIZE_MAX;

  /// An open object or array.
  struct Level {
    char closer;
    /// How much of the path leads to it.
    size_t matched;
  };

  /// Reads a comma, a bracket or a value with its key. Changes nothing but the cursor if it fails.
  bool Step() {
    if (!levels_.empty() && cursor_.Skip(levels_.back().closer)) {
      levels_.pop_back();
      is_after_value_ = true;
      return true;
    }
    if (is_after_value_ && cursor_.Skip(',')) {
      is_after_value_ = false;
      return true;
    }
    if (levels_.empty()) {
      if (has_begun_ && (layout_.is_path_implied || (has_bare_values_ && layout_.path.empty())))
        RefuseMore();
      return ReadValue(0, false);
    }
    if (is_after_value_) return false;
    const Level level = levels_.back();
    if (level.closer == ']') return ReadValue(level.matched, level.matched == layout_.path.size());
    JsonToken key;
    return cursor_.ReadKey(key) && ReadValue(Follow(level.matched, Unescaped(key)), false);
  }

  size_t Follow(size_t matched, const std::string& key) {
    if (matched == kOffPath) return kOffPath;
    const std::string_view rest = std::string_view(layout_.path).substr(matched);
    if (rest == key) return layout_.path.size();
    if (rest.starts_with(key + '/') || rest.starts_with(key + '.')) return matched + key.size() + 1;
    if (layout_.is_path_implied) RefuseMore();
    if (other_keys_.size() < 20 &&
        !std::ranges::contains(other_keys_, layout_.path.substr(0, matched) + key))
      other_keys_.push_back(layout_.path.substr(0, matched) + key);
    return kOffPath;
  }

  bool ReadValue(size_t matched, bool is_element) {
    const char first = cursor_.Peek();
    const bool is_there = matched == layout_.path.size();
    const bool is_record =
        is_element || (is_there && first != '[' && (first != 'n' || levels_.empty()));
    if (!is_record && (first == '{' || first == '[')) {
      if (levels_.size() > kMaxNesting) throw records::TooDeep(PlaceOf(cursor_.at()));
      cursor_.Skip(first);
      levels_.push_back({first == '{' ? '}' : ']', matched});
      is_after_value_ = false;
    } else {
      const char* const begin = cursor_.at();
      JsonToken value;
      if (!cursor_.ReadValue<true>(value)) {
        // What only the end of the text seems to have stopped is looked at in earnest.
        if (found_.empty()) {
          cursor_.Start({begin, window_.text().end()});
          cursor_.ReadValue(value);
        }
        return false;
      }
      // A number may go on.
      if (cursor_.at() == window_.text().end() && window_.has_more()) return false;
      if (is_record) {
        if (first != 'n' && !std::exchange(has_records_, true))
          has_bare_values_ = is_element && first != '{';
        found_.emplace_back(begin, cursor_.at());
      }
      is_after_value_ = true;
    }
    has_begun_ = true;
    has_found_path_ |= is_there;
    return true;
  }

  /// Tries the step that failed again, and throws unless more text may mend it.
  void RefuseFault(std::string_view text) {
    Step();
    if (cursor_.at() != text.end() || !window_.has_more())
      throw records::JsonFault(cursor_, text, window_.start());
  }

  [[noreturn]] void RefuseMore() const {
    const Place place = PlaceOf(cursor_.at());
    if (!layout_.is_path_implied) {
      throw Error(Code::kAmbiguous,
                  "has several arrays of values, and no keys to name their columns")
          .At(place)
          .Hint("make each row an object");
    }
    throw Error(Code::kAmbiguous, "has more than the array {}, which it starts with",
                Quoted(layout_.path))
        .At(place)
        .Hint(fmt::format(
            "for a row from each element pass --record-path {}; for whole objects, --record-path .",
            Quoted(layout_.path)));
  }

  records::PendingBlock Finish() const {
    if (!levels_.empty()) throw records::CutOff(window_.start());
    if (has_found_path_ || !has_begun_) return nullptr;
    throw Error(Code::kNotFound, "has nothing at the --record-path {}", Quoted(layout_.path))
        .At({window_.start().source})
        .Hint(other_keys_.empty() ? "" : "it has " + QuotedList(other_keys_));
  }

  Place PlaceOf(const char* at) const {
    Place place = window_.start();
    place.line += records::CountLineBreaks({window_.text().begin(), at});
    return place;
  }

  records::PendingBlock TakeBlock(size_t size) {
    return [text = window_.Take(size), found = std::exchange(found_, {}),
            is_bare = has_bare_values_] mutable {
      RequireUtf8(text.text.view(), '\n', text.start);
      RecordBlock block = {.text = std::move(text.text),
                           .source_bytes = text.source_bytes,
                           .has_bare_values = is_bare};
      const char* counted = block.text.data();
      uint64_t line = text.start.line;
      for (const std::string_view record : found) {
        line += records::CountLineBreaks({counted, record.begin()});
        counted = record.begin();
        block.Add(record, line);
      }
      return block;
    };
  }

  records::TextWindow window_;
  Layout layout_;
  JsonCursor cursor_{kMaxNesting + 1};
  std::vector<Level> levels_;
  std::vector<std::string_view> found_;
  std::vector<std::string> other_keys_;
  bool is_after_value_ = false;
  bool has_begun_ = false;
  bool has_found_path_ = false;
  bool has_records_ = false;
  bool has_bare_values_ = false;
};

}  // namespace

std::unique_ptr<records::RecordStream> OpenDocumentStream(const InputFile& file,
                                                          const ReadOptions& options,
                                                          const Layout& layout,
                                                          size_t block_bytes) {
  return std::make_unique<DocumentStream>(file, options, layout, block_bytes);
}

}  // namespace wharf::json
