#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

#include "base/strings.h"

namespace wharf {

std::string_view CodeName(Code code) {
  switch (code) {
    case Code::kUsage:
      return "usage";
    case Code::kNotFound:
      return "not_found";
    case Code::kInvalidData:
      return "invalid_data";
    case Code::kForbidden:
      return "forbidden";
    case Code::kAmbiguous:
      return "ambiguous";
    case Code::kSchemaMismatch:
      return "schema_mismatch";
    case Code::kRefused:
      return "refused";
    case Code::kReferenced:
      return "referenced";
    case Code::kLimit:
      return "limit";
    case Code::kIo:
      return "io";
    case Code::kDatabase:
      return "database";
    case Code::kUnavailable:
      return "unavailable";
    case Code::kMismatch:
      return "mismatch";
    case Code::kTimeout:
      return "timeout";
    case Code::kCancelled:
      return "cancelled";
    case Code::kOutcomeUnknown:
      return "outcome_unknown";
    case Code::kInternal:
      break;
  }
  return "internal";
}

Error Error::FromErrno(std::string_view action, std::string_view path) {
  const int number = errno;
  return {number == ENOENT ? Code::kNotFound : Code::kIo, "cannot {} {}: {}", action, path,
          std::generic_category().message(number)};
}

Error Error::At(Place place) && {
  place_ = std::move(place);
  std::vector<std::string> parts;
  if (!place_.source.empty()) parts.push_back(place_.source);
  if (place_.line != 0) {
    parts.push_back(fmt::format("{} {}", place_.is_text ? "line" : "row", place_.line));
  }
  if (!place_.column.empty()) parts.push_back("column " + Quoted(place_.column));
  if (place_.value) parts.push_back("value " + Quoted(*place_.value));
  message_ = parts.empty() ? cause_ : Join(parts, ", ") + ": " + cause_;
  return std::move(*this);
}

Error Error::Hint(std::string hint) && {
  hint_ = std::move(hint);
  return std::move(*this);
}

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(Code::kLimit, "out of memory").Hint("lower --memory or --threads");
  } catch (const std::system_error& error) {
    return {Code::kIo, "{}", error.what()};
  } catch (const std::exception& error) {
    return {Code::kInternal, "{}", error.what()};
  }
}

}  // namespace wharf
