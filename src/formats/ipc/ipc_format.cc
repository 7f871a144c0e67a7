#include "formats/ipc/ipc_format.h"

#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>

#include <array>

#include "formats/arrow/arrow_io.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/to_arrow.h"
#include "formats/gathered_output.h"
#include "formats/ipc/ipc_reader.h"
#include "formats/stored_values.h"

namespace wharf {
namespace {

using arrow::ipc::IpcPayload;

arrow::Compression::type CompressionOf(const WriteOptions& options) {
  using enum arrow::Compression::type;
  static constexpr auto kNames = std::to_array<std::string_view>({"none", "lz4", "zstd"});
  static constexpr std::array kCodecs = {UNCOMPRESSED, LZ4_FRAME, ZSTD};
  return kCodecs[ChooseCompression("Arrow IPC", kNames, options)];
}

class PayloadPart : public Part {
 public:
  PayloadPart(size_t rows, IpcPayload payload)
      : Part(rows, payload.body_length), payload_(std::move(payload)) {}

  const IpcPayload& payload() const { return payload_; }

 private:
  IpcPayload payload_;
};

/// Each part is one record batch, so nothing is held back.
class IpcWriter : public FileWriter {
 public:
  IpcWriter(Output output, std::span<const TargetColumn> columns, const WriteOptions& options,
            bool as_stream)
      : output_(std::move(output)),
        sink_(AsArrowStream([this](std::string_view bytes) { output_.Write(bytes); })),
        schema_(ToArrowSchema(columns)) {
    options_.codec = Unwrap(arrow::util::Codec::Create(CompressionOf(options)));
    options_.memory_pool = arrow::system_memory_pool();
    options_.max_recursion_depth = 2 * kMaxNesting + 2;
    options_.use_threads = false;
    writer_ = Unwrap(
        as_stream ? arrow::ipc::internal::MakePayloadStreamWriter(sink_.get(), options_)
                  : arrow::ipc::internal::MakePayloadFileWriter(sink_.get(), schema_, options_));
    IpcPayload schema;
    Check(arrow::ipc::GetSchemaPayload(*schema_, options_,
                                       arrow::ipc::DictionaryFieldMapper(*schema_), &schema));
    Check(writer_->Start());
    Check(writer_->WritePayload(schema));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    arrow::ArrayDataVector arrays;
    for (int i = 0; i < schema_->num_fields(); ++i)
      arrays.push_back(ToArrow(columns[i], schema_->field(i)->type()));
    const size_t rows = columns.front().size;
    const auto batch =
        arrow::RecordBatch::Make(schema_, static_cast<int64_t>(rows), std::move(arrays));
    IpcPayload payload;
    Check(arrow::ipc::GetRecordBatchPayload(*batch, options_, &payload));
    return std::make_unique<PayloadPart>(rows, std::move(payload));
  }

  void Write(const Part& part) override {
    Check(writer_->WritePayload(static_cast<const PayloadPart&>(part).payload()));
    output_.Flush();
  }

  void Finish() override {
    Check(writer_->Close());
    output_.Flush();
  }

 private:
  GatheredOutput output_;
  std::shared_ptr<arrow::io::OutputStream> sink_;
  std::shared_ptr<arrow::Schema> schema_;
  arrow::ipc::IpcWriteOptions options_;
  std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer_;
};

class Ipc : public Format {
 public:
  explicit Ipc(bool writes_stream) : writes_stream_(writes_stream) {}

  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    return OpenIpcReader(file, options);
  }

  bool WritesDigits() const override { return false; }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& /*options*/) const override {
    return ArrowColumnFor(field);
  }
  void CheckOptions(const WriteOptions& options) const override { CompressionOf(options); }
  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t /*buffer_bytes*/) const override {
    return std::make_unique<IpcWriter>(std::move(output), columns, options, writes_stream_);
  }

 private:
  bool writes_stream_;
};

}  // namespace

const Format& IpcFormat() {
  static const Ipc kFormat(false);
  return kFormat;
}

const Format& IpcStreamFormat() {
  static const Ipc kFormat(true);
  return kFormat;
}

}  // namespace wharf
