#include "connectors/storage/whole_files.h"

#include "base/units.h"

namespace wharf {

std::optional<std::string> ReadText(Storage& storage, const std::string& path) {
  const Entry entry = storage.Stat(path);
  if (!entry.Exists()) return std::nullopt;
  std::string text(entry.size, '\0');
  text.resize(storage.Open(path, entry).open()->ReadAt(0, text));
  return text;
}

void WriteText(Storage& storage, const std::string& path, std::string_view text,
               NewFileOptions options) {
  const std::unique_ptr<NewFile> file = storage.Create(path, options);
  file->Write(text);
  file->Finish();
  file->Publish();
}

void Fill(NewFile& file, const std::function<size_t(uint64_t, std::span<char>)>& read_at) {
  Buffer block(kMiB);
  for (uint64_t at = 0;;) {
    const size_t count = read_at(at, {block.data(), kMiB});
    if (count == 0) return file.Finish();
    file.Write({block.data(), count});
    at += count;
  }
}

bool MoveFile(const Location& from, const Location& to) {
  if (from.storage == to.storage) return to.storage->Move(from.path, to.path);
  const Entry entry = from.storage->Stat(from.path);
  if (!entry.Exists()) return false;
  const std::shared_ptr<Input> original = from.storage->Open(from.path, entry).open();
  const std::unique_ptr<NewFile> copy = to.storage->Create(to.path, {.replace = true});
  Fill(*copy, std::bind_front(&Input::ReadAt, original));
  copy->Publish();
  from.storage->Remove(from.path);
  return true;
}

}  // namespace wharf
