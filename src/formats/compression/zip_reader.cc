#include "formats/compression/zip_reader.h"

#include <libdeflate.h>
#include <zip.h>

#include <algorithm>
#include <mutex>

#include "base/cancel.h"

namespace wharf {
namespace {

/// An archive's directory, parsed once. Its file is open only while a member is being read.
class Archive {
 public:
  explicit Archive(InputFile file) : file_(std::move(file)) {
    const std::shared_ptr<Input> input = Hold();
    size_ = input->Size();
    zip_error_init(&error_);
    zip_source_t* const source = zip_source_function_create(Serve, this, &error_);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error_));
    if (zip_ != nullptr) return;
    zip_source_free(source);
    Fail(&error_, file_.name);
  }

  uint64_t size() const { return size_; }

  /// Calls on libzip need the input to be held.
  std::shared_ptr<Input> Hold() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Input> input = input_.lock();
    if (input == nullptr) input_ = input = file_.open();
    return input;
  }

  /// Runs `call(zip)` alone, since libzip is not thread-safe.
  template <typename Call>
  auto With(Call call) {
    const std::scoped_lock lock(mutex_);
    return call(zip_.get());
  }

  /// Only inside `With`.
  [[noreturn]] void Fail(zip_error_t* error, const std::string& name) {
    if (failure_ != nullptr) std::rethrow_exception(std::exchange(failure_, nullptr));
    const int code = zip_error_code_zip(error);
    if (code == ZIP_ER_COMPNOTSUPP) {
      throw Error(Code::kInvalidData, "is packed by a zip method that cannot be read")
          .At({name})
          .Hint("unpack it with another program first");
    }
    throw DamagedData(Compression::kZip,
                      code == ZIP_ER_CRC ? "does not match its checksum" : "is cut off or damaged",
                      name);
  }

 private:
  static zip_int64_t Serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& archive = *static_cast<Archive*>(self);
    try {
      return archive.Answer(data, size, command);
    } catch (...) {
      archive.failure_ = std::current_exception();
      zip_error_set(&archive.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  zip_int64_t Answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size_;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ: {
        const size_t count = input_.lock()->ReadAt(offset_, {static_cast<char*>(data), size});
        offset_ += count;
        return static_cast<zip_int64_t>(count);
      }
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to = zip_source_seek_compute_offset(offset_, size_, data, size, &error_);
        if (to < 0) return -1;
        offset_ = to;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(offset_);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, size);
      default:
        return 0;
    }
  }

  InputFile file_;
  std::mutex mutex_;
  std::weak_ptr<Input> input_;
  uint64_t size_ = 0;
  uint64_t offset_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;  ///< Of the input, kept from unwinding through C.
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

/// Deflate, which nearly every archive uses, is left packed by libzip for the faster `MakeDecoder`.
class MemberDecoder : public Decoder {
 public:
  MemberDecoder(std::shared_ptr<Archive> archive, const zip_stat_t& entry, std::string name)
      : archive_(std::move(archive)),
        held_(archive_->Hold()),
        entry_(entry),
        name_(std::move(name)) {
    if (entry.encryption_method != ZIP_EM_NONE) {
      throw Error(Code::kInvalidData, "is encrypted")
          .At({name_})
          .Hint("unpack the archive with its password first");
    }
    if (entry.comp_method == ZIP_CM_DEFLATE) {
      inflater_ =
          MakeDecoder(Compression::kZip, [this](std::span<char> out) { return Fetch(out); }, name_);
    }
    archive_->With([&](zip_t* zip) {
      file_ = zip_fopen_index(zip, entry.index, inflater_ == nullptr ? 0 : ZIP_FL_COMPRESSED);
      if (file_ == nullptr) archive_->Fail(zip_get_error(zip), name_);
    });
  }

  ~MemberDecoder() override {
    archive_->With([&](zip_t*) { zip_fclose(file_); });
  }

  size_t Read(std::span<char> out) override {
    const size_t count = inflater_ == nullptr ? Fetch(out) : inflater_->Read(out);
    checksum_ = libdeflate_crc32(checksum_, out.data(), count);
    size_ += count;
    const bool ended = count < out.size();
    if (size_ > entry_.size || (ended && (size_ < entry_.size || checksum_ != entry_.crc)))
      throw DamagedData(Compression::kZip, "does not match its checksum and size", name_);
    return count;
  }

  uint64_t PackedBytes() const override {
    return entry_.size == 0 ? 0 : UInt128{entry_.comp_size} * size_ / entry_.size;
  }

 private:
  size_t Fetch(std::span<char> out) {
    return archive_->With([&](zip_t*) {
      const zip_int64_t count = zip_fread(file_, out.data(), out.size());
      if (count < 0) archive_->Fail(zip_file_get_error(file_), name_);
      return static_cast<size_t>(count);
    });
  }

  std::shared_ptr<Archive> archive_;
  std::shared_ptr<Input> held_;
  zip_stat_t entry_;
  std::string name_;
  std::unique_ptr<Decoder> inflater_;
  zip_file_t* file_ = nullptr;
  uint32_t checksum_ = 0;
  uint64_t size_ = 0;
};

}  // namespace

std::vector<ZipMember> ListZip(const InputFile& file) {
  const auto archive = std::make_shared<Archive>(file);
  std::vector<ZipMember> members;
  uint64_t unpacked = 0;
  archive->With([&](zip_t* zip) {
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip, 0); ++index) {
      ThrowIfStopRequested();
      zip_stat_t entry;
      if (zip_stat_index(zip, index, 0, &entry) != 0) archive->Fail(zip_get_error(zip), file.name);
      // No member may outgrow its stated size, so the sum holds where members share bytes too.
      unpacked += std::min(entry.size, UINT64_MAX - unpacked);
      std::string path = entry.name;
      std::ranges::replace(path, '\\', '/');
      if (path.ends_with('/')) continue;
      const std::string name = file.name + "/" + path;
      members.push_back({std::move(path), {name, [archive, entry, name] {
                                             return std::make_unique<MemberDecoder>(archive, entry,
                                                                                    name);
                                           }}});
    }
  });
  RefuseBomb(archive->size(), unpacked, file.name);
  return members;
}

}  // namespace wharf
