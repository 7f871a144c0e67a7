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
  int count = 0;
  for (; count < kSampledValues && !cursor.AtEnd(); ++count) {
    const char* const previous_end = cursor.at();
    const bool is_array = cursor.Peek() == '[';
    JsonToken value;
    const bool is_read = cursor.ReadValue(value);
    const bool spans_lines = std::string_view(previous_end, cursor.at()).contains('\n');
    if (!is_read && cursor.at() != text.end())
      return count > 0 || (is_array ? is_named_lines && !spans_lines && HasObjectLine(text)
                                    : is_named_lines || HasObjectLine(text));
    if (count == 0 && is_array) return false;
    if (!is_read) return count > 0 || (is_named_lines && !spans_lines);
    if (spans_lines) return false;
    cursor.Skip(',');
    const char* const end = cursor.at();
    if (!cursor.AtEnd() && !std::string_view(end, cursor.at()).contains('\n') && count == 0 &&
        cursor.Peek() == '{')
      return false;
  }
  return true;
}

/// The members of the object that a file starts with, as far as its start shows.
struct Wrapper {
  size_t members = 0;
  /// The paths of the arrays of objects in it.
  std::vector<std::string> arrays;

  /// Returns whether the object ends within the text.
  bool Read(JsonCursor& cursor, const std::string& prefix, int depth) {
    if (depth > kMaxNesting || !cursor.Skip('{')) return false;
    if (cursor.Skip('}')) return true;
    do {
      JsonToken token;
      if (!cursor.ReadKey(token)) return false;
      ++members;
      const std::string path = prefix + Unescaped(token);
      if (JsonCursor inside = cursor; inside.Skip('[') && inside.Peek() == '{')
        arrays.push_back(path);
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
