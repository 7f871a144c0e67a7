#pragma once

// What a driver and its tasks tell each other.

#include "engine/invalid_rows.h"
#include "engine/lessons.h"
#include "engine/logbook.h"
#include "engine/transfer.h"

namespace wharf {

/// A request in a form that needs none of this machine's files or variables. It holds secrets.
struct PortableRequest {
  std::vector<std::pair<std::string, std::string>> given;
  std::string source;
  std::string target;
  std::optional<std::string> source_password;
  std::optional<std::string> password;
  int64_t now = 0;
  std::optional<uint64_t> decimal_precision;
  /// That of relative paths.
  std::string folder;
  /// The credentials of the object stores that the request may name.
  std::map<std::string, std::string> variables;

  /// `target` is the sink's `PortableLocation`.
  static PortableRequest Of(const ExportRequest& request, const std::string& target);
  /// Changes the folder and the variables of this process.
  ExportRequest Adopt() const;
};

/// What every task of an attempt is told.
struct Briefing {
  PortableRequest request;
  Lessons lessons;
  std::vector<std::string> logbook;
  std::string starting_point;
  std::string invitation;
  size_t batch_bytes = 0;
  /// `SignatureOf` the driver's plan.
  std::string plan;
  bool wants_row_ids = false;

  // Of the whole source, where a task opens only its own files.
  Schema schema;
  bool has_names = true;
  std::string base_name;
  std::vector<std::string> partition_keys;
};

struct Assignment {
  /// A packed `Briefing`.
  std::string briefing;
  size_t number = 0;
  NumberedShare share;
};

/// An exception, in a form that can be thrown again elsewhere.
struct Failure {
  enum class Kind : uint8_t { kError, kWrongText, kWrongNanos, kRowRefused, kSchemaOutgrown };

  Kind kind = Kind::kError;
  Code code = Code::kInternal;
  std::string cause;
  Place place;
  std::string hint;

  static Failure Of(const Error& error);
  /// Call it only inside a catch block.
  static Failure Current();
  Error AsError() const;
  [[noreturn]] void Throw() const;
};

/// One message of a task. There is one for each batch with invalid rows, and a last.
struct TaskNews {
  /// Since the one before.
  Tally tally;

  uint64_t rejected = 0;
  uint64_t nulled = 0;
  std::optional<Failure> first_invalid;
  std::string log;

  bool is_last = false;
  std::optional<Failure> failure;
  RefusedValues new_refusals;
  /// From `Increment::Summarize`.
  std::string increment;
  /// From `Receipt::staged`.
  std::string staged;
};

/// Differs between plans whose rows would not be staged alike.
std::string SignatureOf(const Plan& plan);

WHARF_PACKS(PortableRequest, it.given, it.source, it.target, it.source_password, it.password,
            it.now, it.decimal_precision, it.folder, it.variables)
WHARF_PACKS(IncrementLessons, it.further_copies, it.edited, it.resend_from)
WHARF_PACKS(Lessons, it.survey_all, it.keep_nanos, it.careful, it.refused_values, it.increment,
            it.knows_structure)
WHARF_PACKS(Briefing, it.request, it.lessons, it.logbook, it.starting_point, it.invitation,
            it.batch_bytes, it.plan, it.wants_row_ids, it.schema, it.has_names, it.base_name,
            it.partition_keys)
WHARF_PACKS(Assignment, it.briefing, it.number, it.share.share, it.share.ids.first,
            it.share.ids.last)
WHARF_PACKS(Failure, it.kind, it.code, it.cause, it.place, it.hint)
WHARF_PACKS(Tally, it.read, it.skipped, it.passed_over, it.blank_rows, it.cut_times)
WHARF_PACKS(TaskNews, it.tally, it.rejected, it.nulled, it.first_invalid, it.log, it.is_last,
            it.failure, it.new_refusals, it.increment, it.staged)

}  // namespace wharf
