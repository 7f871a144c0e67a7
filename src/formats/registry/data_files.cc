#include <algorithm>
#include <array>

#include "base/strings.h"
#include "formats/compression/zip_reader.h"
#include "formats/registry/detection.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

/// A file that stays open, with its start at hand, for as long as this lives. However often a
/// format opens it meanwhile, the system does so once.
class HeldFile {
 public:
  explicit HeldFile(const InputFile& file)
      : input_(file.open()),
        size_(input_->ReadAt(0, bytes_)),
        file_{file.name, [held = std::weak_ptr(input_), open = file.open] {
                const std::shared_ptr<Input> input = held.lock();
                return input != nullptr ? input : open();
              }} {}

  const InputFile& file() const { return file_; }
  std::string_view start() const { return {bytes_.data(), size_}; }

 private:
  std::shared_ptr<Input> input_;
  std::array<char, kTellingBytes> bytes_;
  size_t size_;
  InputFile file_;
};

/// That leaves out __MACOSX too.
bool IsData(const ZipMember& member) {
  return std::ranges::none_of(Split(member.path, '/'), [](const std::string& part) {
    return part != "." && part != ".." && (part.starts_with('.') || part.starts_with('_'));
  });
}

bool IsOfficeFile(std::span<const ZipMember> members) {
  return std::ranges::any_of(members, [](const ZipMember& member) {
    return EqualsIgnoringAsciiCase(member.path, "[Content_Types].xml");
  });
}

class Opener {
 public:
  explicit Opener(const ReadOptions& options)
      : options_(options),
        named_(options.format.empty() ? nullptr : &FormatNamed(options.format)) {}

  /// `unpacked` is what `file` is the stream of, if anything.
  void Open(const InputFile& file, const UnpackedFile* unpacked) {
    const HeldFile held(file);
    const Compression compression = CompressionOfBytes(held.start());
    if (compression == Compression::kZip) return OpenZip(held, unpacked);
    if (compression != Compression::kNone) {
      if (unpacked != nullptr) RefuseTwoLayers(file);
      const UnpackedFile content = UnpackedFile::Of(held.file(), compression);
      return Open(content.stream(), &content);
    }
    if (unpacked == nullptr) RefuseStump(held);
    Add(FormatOf(held), held.file(), unpacked);
  }

  std::vector<OpenedFile> Take() { return std::move(opened_); }

 private:
  const KnownFormat& FormatOf(const HeldFile& held) const {
    if (named_ == nullptr) return DetectFormat(held.file(), held.start(), options_.encoding);
    if (!named_->Has(KnownFormat::kBesideBinary) || options_.hive_table) return *named_;
    const KnownFormat* shown = FormatOfMagic(held.file(), held.start());
    if (shown == nullptr || !shown->Has(KnownFormat::kBinary)) return *named_;
    // Hive text can begin as Avro does.
    return shown->name == "avro" && !held.start().contains("avro.") ? *named_ : *shown;
  }

  [[noreturn]] static void RefuseTwoLayers(const InputFile& file) {
    throw Error(Code::kInvalidData, "is compressed twice over")
        .At({file.name})
        .Hint("unpack the outer layer first");
  }

  /// A compressed file that ends within its magic bytes would pass for text.
  static void RefuseStump(const HeldFile& held) {
    const Compression named = CompressionOfPath(held.file().name);
    if (named != Compression::kNone && held.start().size() < 10 && !held.start().contains('\n'))
      throw DamagedData(named, "is cut off", held.file().name);
  }

  void OpenZip(const HeldFile& held, const UnpackedFile* unpacked) {
    const InputFile file = unpacked == nullptr ? held.file() : unpacked->Stored();
    std::vector<ZipMember> members = ListZip(file);
    if (IsOfficeFile(members)) {
      if (named_ != nullptr && !named_->Has(KnownFormat::kSheets)) {
        throw Error(Code::kUsage, "is an xlsx workbook, not {}", named_->name)
            .At({file.name})
            .Hint("leave --format out");
      }
      return Add(FormatNamed("xlsx"), file, nullptr);
    }
    if (named_ == nullptr) RefuseForeignKind(file.name, held.start());
    if (unpacked != nullptr) RefuseTwoLayers(file);
    std::erase_if(members, std::not_fn(IsData));
    if (members.empty()) {
      throw Error(Code::kNotFound, "holds no data file")
          .At({file.name})
          .Hint("names that start with _ or . are not data");
    }
    for (const ZipMember& member : members) Open(member.content.stream(), &member.content);
  }

  void Add(const KnownFormat& format, const InputFile& file, const UnpackedFile* unpacked) {
    RefuseForeignOptions(named_ != nullptr ? *named_ : format, options_, file.name);
    // Only text is read from start to end.
    const bool stores = unpacked != nullptr && !format.Has(KnownFormat::kText);
    // A program wrote the parts of a table, so bare separators there are a row of NULLs.
    ReadOptions options = options_;
    options.keep_blank_rows |= format.Has(KnownFormat::kQuote) && IsPartName(file.name);
    std::unique_ptr<FileReader> reader =
        format.get().Open(stores ? unpacked->Stored() : file, options);
    if (reader == nullptr) return;
    if (unpacked != nullptr) reader = unpacked->CountingPackedBytes(std::move(reader));
    opened_.push_back(
        {file.name, std::string(format.name == "jsonl" ? "json" : format.name), std::move(reader)});
  }

  const ReadOptions& options_;
  const KnownFormat* named_;
  std::vector<OpenedFile> opened_;
};

}  // namespace

std::vector<OpenedFile> OpenDataFiles(const InputFile& file, const ReadOptions& options) {
  Opener opener(options);
  opener.Open(file, nullptr);
  return opener.Take();
}

}  // namespace wharf
