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
  kPresent = 0,
  kData = 1,
  kLength = 2,
  kDictionaryData = 3,
  kSecondary = 5,
  kStreamKinds = 6
};

enum class Encoding : uint8_t { kDirect, kDictionary, kDirectV2, kDictionaryV2 };

enum class Calendar : uint8_t { kUnknown, kJulianGregorian, kProlepticGregorian };

constexpr int64_t SignedByte(uint8_t byte) { return int64_t{byte ^ 0x80} - 0x80; }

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
    kCompression = 2,
    kBlockSize = 3,
    kVersion = 4,
    kMetadataLength = 5,
    kWriterVersion = 6,
    kMagic = 8000
  };
};
struct FooterField {
  enum : uint8_t {
    kHeaderLength = 1,
    kContentLength = 2,
    kStripes = 3,
    kTypes = 4,
    kRows = 6,
    kStatistics = 7,
    kRowIndexStride = 8,
    kWriter = 9,
    kEncryption = 10,
    kCalendar = 11
  };
};
struct StripeField {
  enum : uint8_t { kOffset = 1, kIndexLength, kDataLength, kFooterLength, kRows };
};
struct TypeField {
  enum : uint8_t { kKind = 1, kSubtypes = 2, kNames = 3, kPrecision = 5, kScale = 6 };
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
    kIntegers = 2,
    kFloats = 3,
    kStrings = 4,
    kDates = 7,
    kTimestamps = 9,
    kHasNull = 10
  };
};

}  // namespace wharf::orc
