#include "connectors/odbc/address.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace wharf::odbc {
namespace {

std::string Sent(const std::string& location) {
  return Address::Parse(location, "").ConnectionString();
}

TEST(OdbcAddress, KeepsBracesAndAddsThemWhereNeeded) {
  EXPECT_EQ(Sent("odbc:Driver={My Driver}; UID=a b;PWD=x+y"),
            "Driver={My Driver};UID=a b;PWD={x+y};");
  EXPECT_EQ(Sent("ODBC:DSN=d;PWD={a;}}b};WharfDialect=oracle"), "DSN=d;PWD={a;}}b};");
}

TEST(OdbcAddress, RefusesAMalformedString) {
  for (const char* location : {"odbc:", "odbc:DSN", "odbc:PWD=a;b", "odbc:PWD={a", "odbc:PWD={a}b",
                               "odbc://a:b=c@d", "oracle://", "oracle://scott/tiger@db"}) {
    EXPECT_THROW(Sent(location), Error) << location;
  }
}

TEST(OdbcAddress, ReadsAnOracleUrl) {
  const Address address = Address::Parse("oracle://app:p@s;s@db:1521/shop", "");
  EXPECT_EQ(address.ConnectionString(), "DBQ=//db:1521/shop;UID=app;PWD={p@s;s};");
  EXPECT_EQ(address.Name(), "oracle://app@db:1521/shop");
  EXPECT_TRUE(address.needs_oracle_driver());
  EXPECT_EQ(Sent("oracle://app@alias?driver=/lib/a%20b.so"),
            "DBQ=alias;UID=app;driver=/lib/a b.so;");
}

TEST(OdbcAddress, ShowsNoSecret) {
  const Address address = Address::Parse("odbc:DSN=d;UID=scott/tiger;AuthToken={t}}k};Other=o", "");
  EXPECT_EQ(address.Name(), "odbc:DSN=d");
  EXPECT_EQ(address.Mask("scott/tiger, t}k and {t}}k} failed"), "***, *** and *** failed");
}

}  // namespace
}  // namespace wharf::odbc
