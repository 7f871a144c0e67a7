#include "formats/json/layout.h"

#include "base/strings.h"
#include "base/units.h"
#include "formats/records/text_window.h"
#include "types/json_cursor.h"

namespace wharf::json {
namespace {

constexpr int kSampledValues = 32;

/// Takes JSONPath's spelling too: $.data.items[*].
std::string NormalPath(std::string_view given) {
  if (given == "$" || given.starts_with("$.") || given.starts_with("$[")) given.remove_prefix(1);
  std::string path = ReplaceAll(ReplaceAll(given, "[*]", ""), "[]", "");
  path.erase(0, path.find_first_not_of("/."));
  if (path.ends_with('/')) path.pop_back();
  return path;
}

/// Whether a line is a whole object, and starts with it as no line inside a document would.
bool HasObjectLine(std::string_view text) {
  JsonCursor cursor(kMaxNesting);
  for (size_t at = 0; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    cursor.Start(line);
    if (JsonToken value; line.starts_with('{') && cursor.ReadValue(value) && cursor.AtEnd())
      return true;
    at += line.size() + 1;
  }
  return false;
}

bool HasLines(std::string_view text, bool is_named_lines) {
  JsonCursor cursor(kMaxNesting + 1);
  cursor.Start(text);
  for (int count = 0; count < kSampledValues && !cursor.AtEnd(); ++count) {
    const char* const begin = cursor.at();
    const auto is_on_one_line = [&] {
      return !std::string_view(begin, cursor.at()).contains('\n');
    };
    const bool is_array = cursor.Peek() == '[';
    if (JsonToken value; !cursor.ReadValue(value)) {
      if (count > 0) return true;
      if (cursor.at() == text.end()) return is_named_lines && !is_array && is_on_one_line();
      return is_array ? is_on_one_line() && HasObjectLine(text)
                      : is_named_lines || HasObjectLine(text);
    }
    if (!is_on_one_line()) return false;
    cursor.Skip(',');
    const bool precedes_object = cursor.Peek() == '{';
    if (count == 0 && (precedes_object ? is_on_one_line() : is_array)) return false;
  }
  return true;
}

/// The members of the object that a file starts with, as far as its start shows.
struct Wrapper {
  size_t members = 0;
  /// The paths of the arrays of objects in it.
  std::vector<std::string> arrays;
  /// Its first member, if that is an empty array.
  std::string empty_array;

  /// Returns whether the object ends within the text.
  bool Read(JsonCursor& cursor, const std::string& prefix, int depth) {
    if (depth > kMaxNesting || !cursor.Skip('{')) return false;
    if (cursor.Skip('}')) return true;
    do {
      JsonToken token;
      if (!cursor.ReadKey(token)) return false;
      ++members;
      const std::string path = prefix + Unescaped(token);
      if (JsonCursor inside = cursor; inside.Skip('[')) {
        if (inside.Peek() == '{') arrays.push_back(path);
        if (inside.Peek() == ']' && members == 1) empty_array = path;
      }
      if (!(cursor.Peek() == '{' ? Read(cursor, path + "/", depth + 1)
                                 : cursor.ReadValue<true>(token)))
        return false;
    } while (cursor.Skip(','));
    return cursor.Skip('}');
  }
};

}  // namespace

Layout FindLayout(const InputFile& file, const ReadOptions& options, bool is_named_lines) {
  records::TextWindow window(file, options, 256 * kKiB);
  window.Extend();
  Layout layout = {.path = NormalPath(options.record_path)};
  layout.has_lines = layout.path.empty() && HasLines(window.text(), is_named_lines);
  if (!options.record_path.empty()) return layout;

  JsonCursor cursor(kMaxNesting);
  cursor.Start(window.text());
  Wrapper wrapper;
  wrapper.Read(cursor, "", 0);
  if (wrapper.members == 1 && !wrapper.empty_array.empty()) wrapper.arrays = {wrapper.empty_array};
  if (!cursor.AtEnd() || wrapper.arrays.empty() || (is_named_lines && layout.has_lines))
    return layout;
  const std::string& path = wrapper.arrays.front();
  if (wrapper.members == 1 && !path.empty()) {
    return {.path = path,
            .is_path_implied = true,
            .notes = {"took the rows from the array " + Quoted(path)}};
  }
  layout.notes.push_back(fmt::format(
      "the outermost object is one row; for a row from each element of {}, pass --record-path {}",
      Quoted(path), Quoted(path)));
  return layout;
}

}  // namespace wharf::json
