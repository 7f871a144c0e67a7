#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace wharf {

/// What went wrong. Callers branch on this; the names in `CodeName` are part of the JSON report.
enum class Code : uint8_t {
  kUsage,           ///< The request is wrong whatever the data.
  kNotFound,        ///< A file, table or column that was named does not exist.
  kInvalidData,     ///< A row, value or file cannot be delivered as it is.
  kAmbiguous,       ///< The input has two readings, and an option must choose.
  kSchemaMismatch,  ///< The source's columns do not fit the target's.
  kRefused,         ///< Going on would break a guarantee.
  kForbidden,       ///< The user lacks a right.
  kReferenced,      ///< A row cannot go, because another refers to it.
  kLimit,           ///< The input is past a stated limit.
  kIo,              ///< The operating system or the network failed.
  kDatabase,        ///< A database refused a statement.
  kUnavailable,     ///< A passing fault: a lost connection, a lock that is held, a deadlock.
  kMismatch,        ///< The target does not hold what was sent.
  kTimeout,
  kCancelled,       ///< A signal asked the run to stop.
  kOutcomeUnknown,  ///< The target may hold some or all of the new rows.
  kInternal,
};

std::string_view CodeName(Code code);

/// Where in a source something was found. Any part may be absent.
struct Place {
  std::string source;
  uint64_t line = 0;    ///< Counted from 1; 0 when unknown.
  bool is_text = true;  ///< False when `line` counts rows, as in Parquet.
  std::string column;
  std::optional<std::string> value;
};

/// The one exception that ends an operation. It keeps its parts, for each front end to render.
class Error : public std::exception {
 public:
  template <typename... Args>
  Error(Code code, fmt::format_string<Args...> cause, Args&&... args)
      : code_(code), cause_(fmt::format(cause, std::forward<Args>(args)...)), message_(cause_) {}

  /// The failure of the system call that just set `errno`: "cannot <action> <path>: <reason>".
  static Error FromErrno(std::string_view action, std::string_view path);

  Error At(Place place) &&;
  /// Adds what the user can do about it.
  Error Hint(std::string hint) &&;

  Code code() const { return code_; }
  const std::string& cause() const { return cause_; }
  const Place& place() const { return place_; }
  const std::string& hint() const { return hint_; }
  /// The place and the cause, in one line.
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  Code code_;
  std::string cause_;
  std::string message_;
  Place place_;
  std::string hint_;
};

/// The exception in flight as an `Error`. Call it only inside a catch block.
Error CurrentError();

}  // namespace wharf
