#include "base/secrets.h"

#include <gtest/gtest.h>

namespace wharf {
namespace {

TEST(Secrets, AnAtSignAfterTheHostEndsNoPassword) {
  for (const char* url : {"mysql://db:3306/shop?ssl-mode=REQUIRED&user=ann@corp",
                          "hdfs://node:8020/user/ann@CORP/t"}) {
    EXPECT_EQ(SeparatePassword(url).url, url);
    EXPECT_EQ(MaskSecrets(url), url);
  }
  EXPECT_EQ(MaskSecrets("mysql://db:3306/shop?ssl-mode=REQUIRED&password=p@ss"),
            "mysql://db:3306/shop?ssl-mode=REQUIRED&password=***");
  EXPECT_EQ(SeparatePassword("mysql://ann:p?a-b=c@db/shop").password, "p?a-b=c");
}

TEST(Secrets, AnOdbcStringEndsAtItsFirstSecret) {
  for (const std::string setting : {"UID=", "DBQ=", "PWD =", "PRIVATE_KEY=", "Passphrase="})
    EXPECT_EQ(MaskSecrets("ODBC:DSN=a;" + setting + "ann/tiger@db"),
              "ODBC:DSN=a;" + setting + "***");
  constexpr std::string_view kPlain = "odbc:DSN=a;AuthMech=3;UID=ann";
  EXPECT_EQ(MaskSecrets(kPlain), kPlain);
}

}  // namespace
}  // namespace wharf
