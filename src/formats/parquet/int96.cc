#include "formats/parquet/int96.h"

#include "types/calendar.h"

namespace wharf {

FieldType Int96Type(const FieldType& coarse, const FieldType& fine) {
  FieldType type = coarse;
  if (coarse.scale != fine.scale) {
    type.scale = 6;
    type.free_scale = true;
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    type.children[i].type = Int96Type(coarse.children[i].type, fine.children[i].type);
  }
  return type;
}

Column JoinInt96(const Column& coarse, const Column& fine) {
  Column joined = coarse.As(fine.type);
  for (size_t i = 0; i < joined.children.size(); ++i) {
    joined.children[i] = JoinInt96(coarse.children[i], fine.children[i]);
  }
  if (coarse.type.scale == fine.type.scale) return joined;

  const auto wrapped_nanos = [](Moment moment) {
    return static_cast<uint64_t>(moment.seconds) * kNanosPerSecond + moment.nanos;
  };
  auto* moments = joined.AllocateValues<Moment>();
  for (size_t row = 0; row < joined.size; ++row) {
    moments[row] = coarse.Values<Moment>()[row];
    const uint64_t below_milli =
        wrapped_nanos(fine.Values<Moment>()[row]) - wrapped_nanos(moments[row]);
    moments[row].nanos += static_cast<int32_t>(below_milli % 1'000'000);
  }
  return joined;
}

void AppendInt96(const Column& times, Buffer& out) {
  constexpr int64_t kJulianDayOf1970 = 2'440'588;
  char* at = out.Room(times.size * (sizeof(int64_t) + sizeof(int32_t)));
  for (const Moment& time : std::span(times.Values<Moment>(), times.size)) {
    const int64_t day = FloorDivide(time.seconds, kSecondsPerDay);
    const int64_t nanos = (time.seconds - day * kSecondsPerDay) * kNanosPerSecond + time.nanos;
    const auto julian_day = static_cast<int32_t>(day + kJulianDayOf1970);
    std::memcpy(at, &nanos, sizeof nanos);
    std::memcpy(at + sizeof nanos, &julian_day, sizeof julian_day);
    at += sizeof nanos + sizeof julian_day;
  }
  out.EndAt(at);
}

}  // namespace wharf
