#include "formats/compression/compressed_format.h"

#include "base/units.h"
#include "formats/compression/piece.h"
#include "formats/compression/zip_writer.h"

namespace wharf {
namespace {

/// Fewer bytes pack badly on their own, so they wait for more.
constexpr size_t kSmallestPiece = 48 * kKiB;

struct PackedPart : Part {
  PackedPart(std::unique_ptr<Part> plain_part, std::string_view plain_text, Piece packed)
      : Part(plain_part->rows(), plain_part->bytes() + packed.packed.capacity()),
        plain(std::move(plain_part)),
        text(plain_text),
        piece(std::move(packed)) {}

  std::unique_ptr<Part> plain;
  std::string_view text;  ///< What `piece` holds, within `plain`. Empty if there is no piece.
  Piece piece;
};

/// The plain writer still decides what is written, such as what stands between parts. Wherever that
/// is the text of a part, it has been compressed already.
class CompressedWriter : public FileWriter {
 public:
  CompressedWriter(Output output, Compression compression, const std::string& member,
                   const std::function<std::unique_ptr<FileWriter>(Output)>& create_plain)
      : output_(std::move(output)), compression_(compression) {
    if (compression == Compression::kZip) zip_.emplace(output_).StartMember(member);
    plain_ = create_plain([this](std::string_view bytes) { Take(bytes); });
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    std::unique_ptr<Part> plain = plain_->Encode(columns);
    const auto* bytes = dynamic_cast<const BytesPart*>(plain.get());
    if (bytes == nullptr || bytes->All().size() < kSmallestPiece)
      return std::make_unique<PackedPart>(std::move(plain), "", Piece());
    return std::make_unique<PackedPart>(std::move(plain), bytes->All(),
                                        Compress(compression_, bytes->All()));
  }

  void Write(const Part& part) override {
    current_ = &static_cast<const PackedPart&>(part);
    plain_->Write(*current_->plain);
    current_ = nullptr;
  }

  void Finish() override {
    plain_->Finish();
    Flush();
    if (zip_) {
      zip_->Finish();
    } else if (is_empty_) {
      Put(Compress(compression_, ""));
    }
  }

 private:
  void Take(std::string_view bytes) {
    if (bytes.empty()) return;
    if (current_ != nullptr && bytes.data() == current_->text.data() &&
        bytes.size() == current_->text.size()) {
      Flush();
      Put(current_->piece);
      return;
    }
    waiting_.Append(bytes);
    if (waiting_.size() >= 2 * kSmallestPiece) Flush();
  }

  void Flush() {
    if (waiting_.size() > 0) Put(Compress(compression_, waiting_.view()));
    waiting_.Resize(0);
  }

  void Put(const Piece& piece) {
    zip_ ? zip_->Append(piece) : output_(piece.packed.view());
    is_empty_ = false;
  }

  Output output_;
  Compression compression_;
  std::optional<ZipWriter> zip_;
  Buffer waiting_;
  bool is_empty_ = true;
  const PackedPart* current_ = nullptr;
  std::unique_ptr<FileWriter> plain_;
};

class Compressed : public Format {
 public:
  Compressed(const Format& plain, Compression compression, std::string member)
      : plain_(plain), compression_(compression), member_(std::move(member)) {}

  /// Unpacking is the registry's job, since only the bytes show whether a file needs it.
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    return plain_.Open(std::move(file), options);
  }

  bool WritesDigits() const override { return plain_.WritesDigits(); }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& options) const override {
    return plain_.ColumnFor(field, options);
  }
  void CheckOptions(const WriteOptions& options) const override {
    plain_.CheckOptions(Uncompressed(options));
  }

  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t buffer_bytes) const override {
    return std::make_unique<CompressedWriter>(
        std::move(output), compression_, member_, [&](Output plain_output) {
          return plain_.Create(std::move(plain_output), columns, Uncompressed(options),
                               buffer_bytes);
        });
  }

 private:
  static WriteOptions Uncompressed(WriteOptions options) {
    options.compression.clear();
    return options;
  }

  const Format& plain_;
  Compression compression_;
  std::string member_;
};

}  // namespace

std::shared_ptr<const Format> CompressedFormat(const Format& plain, Compression compression,
                                               std::string member) {
  return std::make_shared<Compressed>(plain, compression, std::move(member));
}

}  // namespace wharf
