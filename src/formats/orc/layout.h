#pragma once

// The numbers that the ORC specification gives to things, and to the fields of its messages.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wharf::orc {

constexpr std::string_view kMagic = "ORC";

/// Timestamps count from the start of 2015, on the writer's clock.
constexpr int64_t kEpoch = 1'420'070'400;

enum class Compression : uint8_t { kNone, kZlib, kSnappy, kLzo, kLz4, kZstd, kBrotli };

enum class TypeKind : uint8_t {
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kString,
  kBinary,
  kTimestamp,
  kList,
  kMap,
  kStruct,
  kUnion,
  kDecimal,
  kDate,
  kVarchar,
  kChar,
  kInstant,
  kGeometry,
  kGeography,
};

enum StreamKind : uint8_t {
  kPresent,
  kData,
  kLength,
  kDictionaryData,
  kSecondary = 5,
  kStreamKinds
};

enum class Encoding : uint8_t { kDirect, kDictionary, kDirectV2, kDictionaryV2 };

enum class Calendar : uint8_t { kUnknown, kJulianGregorian, kProlepticGregorian };

/// The kinds of run in the second version of the integer encoding.
enum RunKind : uint8_t { kShortRepeat, kDirect, kPatchedBase, kDelta };
constexpr size_t kLongestRun = 512;
/// The widths in bits that five bits of a run's header stand for.
constexpr std::array<uint8_t, 32> kWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                             12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                             23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

struct PostScriptField {
  enum : uint16_t {
    kFooterLength = 1,
    kCompression,
    kBlockSize,
    kVersion,
    kMetadataLength,
    kWriterVersion,
    kMagic = 8000,
  };
};
struct FooterField {
  enum : uint8_t {
    kHeaderLength = 1,
    kContentLength,
    kStripes,
    kTypes,
    kRows = 6,
    kStatistics,
    kRowIndexStride,
    kWriter,
    kEncryption,
    kCalendar,
  };
};
struct StripeField {
  enum : uint8_t { kOffset = 1, kIndexLength, kDataLength, kFooterLength, kRows };
};
struct TypeField {
  enum : uint8_t { kKind = 1, kSubtypes, kNames, kPrecision = 5, kScale };
};
struct StripeFooterField {
  enum : uint8_t { kStreams = 1, kEncodings, kTimeZone };
};
struct StreamField {
  enum : uint8_t { kKind = 1, kColumn, kLength };
};
struct EncodingField {
  enum : uint8_t { kKind = 1, kDictionarySize };
};
struct StatisticsField {
  enum : uint8_t {
    kValues = 1,
    kIntegers,
    kFloats,
    kStrings,
    kDates = 7,
    kTimestamps = 9,
    kHasNull
  };
};

}  // namespace wharf::orc
