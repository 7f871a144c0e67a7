#include <gtest/gtest.h>

#include "connectors/odbc/oracle_sql.h"
#include "connectors/odbc/oracle_types.h"
#include "types/convert.h"

namespace wharf::odbc::oracle {
namespace {

TargetColumn Existing(const StoredType& stored, bool is_unicode = true) {
  TargetColumn column = {.name = "V"};
  DescribeType(stored, is_unicode, column);
  return column;
}

TargetColumn New(std::string_view type, bool is_key = false) {
  return NewColumn({"v", ParseFieldType(type).value_or(FieldType()), true, is_key}, true);
}

bool Takes(const TargetColumn& column, std::string_view text) {
  Findings findings;
  const Column value =
      Convert(Column::Repeated(FieldType::Of(Kind::kString), text, 1), column.type, {}, findings);
  if (column.check) column.check(value, findings);
  return findings.invalid.empty();
}

TEST(Oracle, FoldsOnlyNamesThatNeedNoQuotes) {
  EXPECT_EQ(FoldName("order_Id$2"), "ORDER_ID$2");
  for (const char* name : {"My T", "2025_sum", "_wharf_row", "é"}) EXPECT_EQ(FoldName(name), name);
  EXPECT_EQ(New("integer").name, "V");
}

TEST(Oracle, GivesEachFieldAnExactType) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"integer", "NUMBER(19,0)"},
      {"float", "BINARY_DOUBLE"},
      {"decimal(38,10)", "NUMBER(38,10)"},
      {"decimal(39,10)", "VARCHAR2(4000 BYTE)"},
      {"date", "DATE"},
      {"timestamp", "TIMESTAMP(6)"},
      {"timestamptz", "TIMESTAMP(6) WITH TIME ZONE"},
      {"boolean", "VARCHAR2(5 BYTE)"},
      {"binary", "BLOB"}};
  for (const auto& [field, native] : cases) EXPECT_EQ(New(field).native_type, native);
  EXPECT_EQ(New("binary", true).native_type, "RAW(1000)");
  EXPECT_EQ(New("timestamptz", true).native_type, "TIMESTAMP(6) WITH LOCAL TIME ZONE");
}

TEST(Oracle, AnEmptyValueNeverBecomesNull) {
  for (const char* type : {"VARCHAR2", "NVARCHAR2", "CHAR", "CLOB", "RAW", "BLOB"}) {
    EXPECT_FALSE(Takes(Existing({type, 9}), "")) << type;
    EXPECT_TRUE(Takes(Existing({type, 9}), "a")) << type;
  }
}

TEST(Oracle, TakesOnlyWhatItKeeps) {
  struct Case {
    TargetColumn column;
    std::string kept;
    std::string bent;
  };
  const std::vector<Case> cases = {
      {Existing({"VARCHAR2", 2}), "é", "éa"},
      {Existing({"VARCHAR2", 2, true}), "éa", "éa "},
      {Existing({"NVARCHAR2", 2, true}, false), "😀", "😀a"},
      {Existing({"VARCHAR2", 9}, false), "e", "é"},
      {Existing({.name = "NUMBER", .precision = 5, .scale = 2}), "999.99", "0.001"},
      {Existing({.name = "NUMBER", .scale = 0}), std::string(38, '9'), "0.5"},
      {Existing({"NUMBER"}), "-0.00" + std::string(38, '9'), "1." + std::string(38, '9')},
      {Existing({"NUMBER"}), "1e125", "1e126"},
      {Existing({.name = "FLOAT", .precision = 5}), "120", "123"},
      {Existing({"DATE"}), "2024-01-01 10:00:01", "2024-01-01 10:00:01.5"},
      {Existing({"DATE"}), "1582-10-15", "1582-10-05"},
      {Existing({.name = "TIMESTAMP(3)", .scale = 3}), "2024-01-01 10:00:00.123",
       "2024-01-01 10:00:00.1234"},
  };
  for (const Case& c : cases) {
    EXPECT_TRUE(Takes(c.column, c.kept)) << c.column.native_type << " " << c.kept;
    EXPECT_FALSE(Takes(c.column, c.bent)) << c.column.native_type << " " << c.bent;
  }
}

TEST(Oracle, SendsAndReadsDatesWithTheirFormat) {
  EXPECT_EQ(ParameterFor(New("date")).marker, "TO_DATE(?, 'YYYY-MM-DD HH24:MI:SS')");
  EXPECT_EQ(
      ParameterFor(New("timestamptz")).marker,
      "FROM_TZ(TO_TIMESTAMP(REPLACE(?, '+00:00', ''), 'YYYY-MM-DD HH24:MI:SS.FF'), '+00:00')");
  EXPECT_EQ(AsExactText("V", "TIMESTAMP WITH TIME ZONE"),
            R"(TO_CHAR(SYS_EXTRACT_UTC(V), 'YYYY-MM-DD HH24:MI:SS.FF9"Z"'))");
  EXPECT_EQ(AsExactText("V", "NUMBER"), "");
}

TEST(Oracle, MergesWithoutSettingAColumnOfItsOnClause) {
  EXPECT_EQ(
      UpdateFrom("T", "S", std::vector<std::string>{"K"}, "t.K = s.K"),
      R"(MERGE INTO T u USING (SELECT t.ROWID AS "_wharf_rowid", s."K" FROM T t, S s WHERE t.K = s.K) m )"
      R"(ON (u.ROWID = m."_wharf_rowid") WHEN MATCHED THEN UPDATE SET u."K" = m."K")");
}

TEST(Oracle, ComparesEachTypeInItsOwnWay) {
  EXPECT_EQ(RowsDiffer(std::vector{New("integer"), New("string")}, "t.", "s."),
            R"((DECODE(t."V", s."V", 0, 1) = 1 OR )"
            R"(DECODE(STANDARD_HASH(t."V", 'SHA256'), STANDARD_HASH(s."V", 'SHA256'), 0, 1) = 1))");
  EXPECT_TRUE(RowsDiffer(std::vector{New("binary")}, "t.", "s.").contains("DBMS_LOB.COMPARE"));
}

TEST(Oracle, UsesPrivateTablesAndWholeSeconds) {
  EXPECT_EQ(
      CreateScratch({ScratchName("_wharf_rows"), {New("date")}}),
      R"(CREATE PRIVATE TEMPORARY TABLE ORA$PTT_WHARF_ROWS ("V" DATE) ON COMMIT PRESERVE DEFINITION)");
  EXPECT_EQ(LockTable("T", true, std::chrono::milliseconds(50)),
            "LOCK TABLE T IN EXCLUSIVE MODE WAIT 1");
}

TEST(Oracle, TellsErrorsByTheirNumbers) {
  EXPECT_EQ(FaultOf({"HY000", 12899}), Fault::kRow);
  EXPECT_EQ(FaultOf({"HY000", 20001}), Fault::kRow);
  EXPECT_EQ(FaultOf({"HY000", 60}), Fault::kPassing);
  EXPECT_EQ(FaultOf({"HY000", 3113}), Fault::kLost);
  EXPECT_EQ(FaultOf({"42S02", 942}), Fault::kOther);
  EXPECT_EQ(FaultOf({"01004", 0}), Fault::kRow);
}

}  // namespace
}  // namespace wharf::odbc::oracle
