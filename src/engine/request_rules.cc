#include "engine/request_rules.h"

#include "base/error.h"
#include "base/strings.h"
#include "types/field_type.h"
#include "types/time_zone.h"

namespace wharf {
namespace {

void Refuse(bool broken, std::string_view rule) {
  if (broken) throw Error(Code::kUsage, "{}", rule);
}

}  // namespace

void CheckRequest(const ExportRequest& request) {
  for (const ColumnSetting& type : request.types) {
    if (!ParseFieldType(type.value)) {
      throw Error(Code::kUsage, "{} is not a field type", Quoted(type.value))
          .Hint(
              "use string, integer, big_integer, float, decimal(p,s), big_decimal, boolean, date, "
              "time, timestamp, timestamptz, uuid, json or binary");
    }
  }
  Refuse(request.read.delimiter && request.read.delimiter == request.read.quote,
         "--delimiter and --quote must differ");
  Refuse(request.thousands &&
             (request.thousands == request.decimal_mark || IsDigit(*request.thousands)),
         "--thousands can be neither the decimal mark nor a digit");
  [[maybe_unused]] const TimeZone throws_if_unknown(request.time_zone);

  Refuse(!request.order_by.empty() && !request.KeepsLastOfKey(),
         "--order-by needs --key, or --mode upsert or update");
  Refuse(!request.delete_flag.empty() && !request.MatchesByKey(),
         "--delete-flag needs --mode upsert or update");
  Refuse(request.delete_missing && request.mode != Mode::kUpsert,
         "--delete-missing needs --mode upsert");
  Refuse(request.max_removed && !request.delete_missing, "--max-removed needs --delete-missing");
  Refuse(
      !request.replace_where.empty() && request.mode != Mode::kOverwrite && !request.delete_missing,
      "--replace-where needs --mode overwrite or --delete-missing");
  Refuse(!request.error_column.empty() && request.on_invalid != OnInvalid::kNull,
         "--error-column needs --on-invalid null");
}

}  // namespace wharf
