// What the tests on Spark's server cannot show: the ways of Apache Hive, and the edges of parsing.

#include <gmock/gmock.h>

#include "connectors/hive/ddl.h"
#include "connectors/hive/file_format.h"
#include "connectors/hive/selection.h"
#include "connectors/hive/sql_text.h"
#include "connectors/hive/steps.h"

namespace wharf::hive {
namespace {

using testing::ElementsAre;

Definition HivesTable() {
  Definition table = Definition::Parse({
      {"# col_name            ", "data_type           ", "comment             "},
      {"", "", ""},
      {"id", "int", "the key"},
      {"tags", "map<string,array<decimal(5,2)>>", ""},
      {"", "", ""},
      {"# Partition Information", "", ""},
      {"# col_name            ", "data_type           ", "comment             "},
      {"day", "date", ""},
      {"", "", ""},
      {"# Detailed Table Information", "", ""},
      {"Location:           ", "hdfs://name:8020/warehouse/t", ""},
      {"Table Type:         ", "EXTERNAL_TABLE      ", ""},
      {"Table Parameters:", "", ""},
      {"", "COLUMN_STATS_ACCURATE", R"({\"BASIC_STATS\":\"true\"})"},
      {"", "serialization.null.format", "                    "},
      {"", "", ""},
      {"# Storage Information", "", ""},
      {"SerDe Library:      ", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", ""},
      {"InputFormat:        ", "org.apache.hadoop.mapred.TextInputFormat", ""},
      {"Num Buckets:        ", "-1                  ", ""},
      {"Storage Desc Params:", "", ""},
      {"", "colelction.delim    ", "                    "},
      {"", "escape.delim        ", "\\\\                  "},
      {"", "field.delim         ", "\\t                  "},
      {"", "line.delim          ", "\\n                  "},
      {"", "mapkey.delim        ", "\\u0004              "},
  });
  table.name = {"db", "t"};
  return table;
}

TEST(HiveDefinition, ReadsTheLayoutOfApacheHive) {
  const Definition table = HivesTable();
  EXPECT_TRUE(table.TrustsStatistics());
  EXPECT_FALSE(table.has_buckets);
  EXPECT_EQ(FormatOf(table), (WriteOptions{.format = "hive",
                                           .delimiter = '\t',
                                           .escape = '\\',
                                           .item_separator = ' ',
                                           .key_separator = '\4',
                                           .hive_table = HiveTableText{.null_text = ""},
                                           .for_hive = true}));
  EXPECT_THAT(
      CreateTable(table, table.name),
      testing::AllOf(
          testing::StartsWith("CREATE EXTERNAL TABLE `db`.`t` (`id` int COMMENT 'the key', `tags` "
                              "map<string,array<decimal(5,2)>>) PARTITIONED BY (`day` date) ROW"),
          testing::HasSubstr("TEXTFILE LOCATION 'hdfs://name:8020/warehouse/t'")));
}

TEST(HiveDefinition, ReadsDelimitersThatLookLikeSparksOwn) {
  const Definition table =
      Definition::Parse({{"# Detailed Table Information"},
                         {"Storage Properties", "[field.delim=,, a.b= , c=x, y=]]"}});
  EXPECT_EQ(table.serde_properties,
            (Properties{{"field.delim", ","}, {"a.b", " "}, {"c", "x"}, {"y", "]"}}));
}

TEST(HiveSql, HiveIsToldWhatSparkDoesUnasked) {
  const Definition table = HivesTable();
  EXPECT_THAT(
      AddPartitions(table,
                    std::to_array<std::string>({"day=a%2Fb/", "day=__HIVE_DEFAULT_PARTITION__/"}),
                    false),
      ElementsAre("ALTER TABLE `db`.`t` ADD IF NOT EXISTS PARTITION (`day`='a/b') LOCATION "
                  "'hdfs://name:8020/warehouse/t/day=a%2Fb'",
                  "MSCK REPAIR TABLE `db`.`t`"));
  EXPECT_THAT(AddColumns(table, table.columns, false), testing::EndsWith(") CASCADE"));
  EXPECT_EQ(DistrustStatistics(table.name, "day=1/"),
            "ALTER TABLE `db`.`t` PARTITION (`day`='1') UPDATE STATISTICS SET ('numRows'='-1')");
}

TEST(HiveSql, NestedValuesThatWouldChangeAreRefused) {
  EXPECT_EQ(ExactValue("c", ColumnType::Parse("map<string,int>"), false), "`c`");
  EXPECT_THROW(ExactValue("c", ColumnType::Parse("array<binary>"), false), Error);
  EXPECT_THROW(ExactValue("c", ColumnType::Parse("map<date,int>"), true), Error);
}

TEST(HiveSql, ValuesStayText) { EXPECT_EQ(Literal("a'\\${b};\n"), R"('a\'\\\044{b}\073\012')"); }

TEST(HiveTypes, WhatCannotBeParsedIsNotKnown) {
  for (const char* text :
       {"uniontype<int,string>", "struct<a:int", "map<int>", "decimal(x)", "void", ""})
    EXPECT_FALSE(ColumnType::Parse(text).IsKnown()) << text;
}

TEST(HiveSteps, NameOnlyTablesOfWharfsOwn) {
  const Steps steps = {.draft = "wharf_new_1", .added = {"k=a b/"}, .changed = {""}};
  EXPECT_EQ(Steps::Parse(steps.ToLines()).ToLines(), steps.ToLines());
  EXPECT_THROW(Steps::Parse({"retire orders"}), Error);
}

TEST(HiveAddress, PasswordsMayHoldAnything) {
  const Address before = Address::Parse("hive2://me:a;b@c/d@[::1]/Sales;transportMode=HTTP", "");
  EXPECT_EQ(std::tie(before.user, before.password, before.database),
            std::tuple("me", "a;b@c/d", "sales"));
  EXPECT_EQ(before.Name(), "hive2://[::1]:10001");
  const Address after = Address::Parse("hive2://host:7/db;user=me;password=a@b", "");
  EXPECT_EQ(after.password + after.Name(), "a@bhive2://host:7");
}

}  // namespace
}  // namespace wharf::hive
