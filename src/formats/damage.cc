#include "formats/damage.h"

#include "types/field_type.h"

namespace wharf {

void ThrowFieldTooLong() {
  throw Error(Code::kLimit, "has a field longer than the limit of 256 MiB");
}

void ThrowNestedTooDeep() {
  throw Error(Code::kLimit, "is nested deeper than the limit of {} levels", kMaxNesting);
}

void BlameFile(std::string_view format, const Place& place) {
  const auto damaged = [&](std::string_view detail) {
    return Error(Code::kInvalidData, "is damaged, cut off or not {}: {}", format, detail).At(place);
  };
  try {
    throw;
  } catch (const Damage& damage) {
    throw damaged(damage.cause());
  } catch (const Error& error) {
    const bool is_stop = error.code() == Code::kCancelled || error.code() == Code::kTimeout;
    if (is_stop || !error.place().source.empty()) throw;
    throw Error(error).At(place);
  } catch (const std::bad_alloc&) {
    throw CurrentError().At(place);
  } catch (const std::exception& error) {
    throw damaged(error.what());
  }
}

}  // namespace wharf
