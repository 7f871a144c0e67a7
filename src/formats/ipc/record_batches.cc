#include "formats/ipc/record_batches.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>

#include "formats/arrow/arrow_io.h"
#include "formats/arrow/arrow_status.h"
#include "formats/damage.h"

namespace wharf {
namespace {

using arrow::Type;

/// A compressed buffer states its own size, and Arrow believes it.
class WaryPool : public arrow::ProxyMemoryPool {
 public:
  WaryPool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  using ProxyMemoryPool::Allocate;
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    if (size <= int64_t{1} << 30) return ProxyMemoryPool::Allocate(size, alignment, out);
    auto carried = std::make_shared<CarriedException>();
    carried->exception = std::make_exception_ptr(
        Error(Code::kLimit, "one buffer of one record batch inflates past the limit of 1 GiB")
            .Hint("write the file in smaller batches"));
    return arrow::Status::CapacityError("too large").WithDetail(carried);
  }
};

/// Arrow lets a stream stop after any message, so one that was cut off there would seem whole.
class WholeStream : public arrow::ipc::MessageReader {
 public:
  explicit WholeStream(std::shared_ptr<arrow::io::RandomAccessFile> bytes)
      : bytes_(std::move(bytes)) {}

  arrow::Result<std::unique_ptr<arrow::ipc::Message>> ReadNextMessage() override {
    ARROW_ASSIGN_OR_RAISE(const int64_t start, bytes_->Tell());
    ARROW_ASSIGN_OR_RAISE(auto message, arrow::ipc::ReadMessage(bytes_.get()));
    if (message != nullptr) return message;
    ARROW_ASSIGN_OR_RAISE(const int64_t end, bytes_->Tell());
    ARROW_ASSIGN_OR_RAISE(const auto last, bytes_->ReadAt(std::max(start, end - 4), 5, true));
    if (std::string_view(*last) == std::string_view("\0\0\0\0", 4)) return nullptr;
    return arrow::Status::Invalid(last->size() > 4 ? "there is more after the end of the stream"
                                                   : "the stream lacks its end mark");
  }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
};

/// The type with the same layout that takes any value.
std::shared_ptr<arrow::DataType> LaxType(const std::shared_ptr<arrow::DataType>& type) {
  arrow::FieldVector members;
  for (const auto& member : type->fields())
    members.push_back(member->WithType(LaxType(member->type())));
  switch (type->id()) {
    case Type::STRING:
      return arrow::binary();
    case Type::LARGE_STRING:
      return arrow::large_binary();
    case Type::STRING_VIEW:
      return arrow::binary_view();
    case Type::EXTENSION:
      return LaxType(static_cast<const arrow::ExtensionType&>(*type).storage_type());
    case Type::DICTIONARY: {
      const auto& dictionary = static_cast<const arrow::DictionaryType&>(*type);
      return arrow::dictionary(dictionary.index_type(), LaxType(dictionary.value_type()));
    }
    case Type::LIST:
      return arrow::list(members[0]);
    case Type::LARGE_LIST:
      return arrow::large_list(members[0]);
    case Type::LIST_VIEW:
      return arrow::list_view(members[0]);
    case Type::LARGE_LIST_VIEW:
      return arrow::large_list_view(members[0]);
    case Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(
          members[0], static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case Type::MAP:
      return std::make_shared<arrow::MapType>(members[0]);
    case Type::STRUCT:
      return arrow::struct_(members);
    case Type::SPARSE_UNION:
    case Type::DENSE_UNION: {
      const auto& codes = static_cast<const arrow::UnionType&>(*type).type_codes();
      return type->id() == Type::DENSE_UNION ? arrow::dense_union(members, codes)
                                             : arrow::sparse_union(members, codes);
    }
    case Type::RUN_END_ENCODED:
      return arrow::run_end_encoded(members[0]->type(), members[1]->type());
    default:
      const bool has_range = arrow::is_decimal(type->id()) || arrow::is_temporal(type->id());
      return has_range ? arrow::fixed_size_binary(type->byte_width()) : type;
  }
}

std::shared_ptr<arrow::ArrayData> WithType(const arrow::ArrayData& array,
                                           const std::shared_ptr<arrow::DataType>& type) {
  auto copy = array.Copy();
  copy->type = type;
  for (int i = 0; i < type->num_fields(); ++i)
    copy->child_data[i] = WithType(*array.child_data[i], type->field(i)->type());
  if (array.dictionary != nullptr) {
    copy->dictionary =
        WithType(*array.dictionary, static_cast<const arrow::DictionaryType&>(*type).value_type());
  }
  return copy;
}

/// Arrow ends the process when it meets such a map.
void RefuseNullKeys(const arrow::ArrayData& array) {
  const arrow::DataType& type = *array.type;
  if (type.storage_id() == Type::MAP &&
      (array.child_data[0]->MayHaveNulls() || array.child_data[0]->child_data[0]->MayHaveNulls()))
    throw Damage("a map has a NULL key");
  for (const auto& child : array.child_data) RefuseNullKeys(*child);
  if (array.dictionary != nullptr) RefuseNullKeys(*array.dictionary);
}

/// Checks every offset and index. Values are left to conversion, where a bad one costs its row
/// only.
void Validate(const arrow::RecordBatch& batch) {
  for (const auto& column : batch.column_data()) RefuseNullKeys(*column);
  Check(batch.Validate());
  for (const auto& column : batch.column_data())
    Check(arrow::MakeArray(WithType(*column, LaxType(column->type)))->ValidateFull());
}

}  // namespace

RecordBatches::RecordBatches(std::shared_ptr<Input> input, std::vector<int> included)
    : bytes_(AsArrowFile(std::move(input))) {
  static WaryPool pool;
  arrow::ipc::IpcReadOptions options;
  options.max_recursion_depth = 2 * kMaxNesting + 2;  // A map is two levels to Arrow.
  options.memory_pool = &pool;
  options.included_fields = std::move(included);
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const std::string start = Unwrap(bytes_->ReadAt(0, 6, true))->ToString();
  if (start.starts_with("FEA1")) {
    throw Error(Code::kInvalidData, "is Feather version 1, which cannot be read")
        .Hint("save it as version 2");
  }
  if (start == "ARROW1") {
    file_ = Unwrap(arrow::ipc::RecordBatchFileReader::Open(bytes_, options));
  } else {
    stream_ = Unwrap(
        arrow::ipc::RecordBatchStreamReader::Open(std::make_unique<WholeStream>(bytes_), options));
  }
}

std::shared_ptr<arrow::Schema> RecordBatches::schema() const {
  return file_ != nullptr ? file_->schema() : stream_->schema();
}

uint64_t RecordBatches::position() const {
  if (file_ == nullptr) return Unwrap(bytes_->Tell());
  return Unwrap(bytes_->GetSize()) / std::max(file_->num_record_batches(), 1) * next_;
}

std::shared_ptr<arrow::RecordBatch> RecordBatches::Next() {
  if (file_ != nullptr && next_ == file_->num_record_batches()) return nullptr;
  auto batch = Unwrap(file_ != nullptr ? file_->ReadRecordBatch(next_++) : stream_->Next());
  if (batch != nullptr) Validate(*batch);
  return batch;
}

}  // namespace wharf
