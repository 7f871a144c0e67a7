#pragma once

#include <cstdint>

namespace wharf::postgres {

// NOLINTNEXTLINE(performance-enum-size): these are the server's numbers.
enum TypeOid : int64_t {
  kBool = 16,
  kBytea = 17,
  kChar = 18,
  kName = 19,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kJson = 114,
  kFloat4 = 700,
  kFloat8 = 701,
  kMoney = 790,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kNumeric = 1700,
  kUuid = 2950,
  kJsonb = 3802,
};

/// Built-in types have lower OIDs, and none of them is a domain or an enum.
constexpr int64_t kFirstUserOid = 10'000;

}  // namespace wharf::postgres
