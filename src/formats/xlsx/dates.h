#pragma once

// A spreadsheet's date is a number of days, which only its number format tells from others.

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace wharf::xlsx {

/// What a number format shows its number as.
enum class Shown : uint8_t { kNumber, kDate, kDateAndTime, kTime, kDuration };

/// The number of 1970-01-01 in the usual date system.
constexpr int32_t kSerialOf1970 = 25'569;
/// 1900-03-01. That system has a 29 February 1900, and programs disagree on the days before it.
constexpr int32_t kFirstSureSerial = 61;

Shown ShownByBuiltInFormat(uint64_t id);
Shown ShownByFormat(std::string_view code);

/// Appends `serial` as standard text, to the millisecond as spreadsheets keep it. A time of day is
/// never dropped because the format hides it, nor is a day. False if there is no such day.
bool AppendSerial(double serial, Shown shown, bool from_1904, Buffer& out);

}  // namespace wharf::xlsx
