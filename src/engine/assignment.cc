#include "engine/assignment.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "base/file.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "engine/options.h"

namespace wharf {
namespace {

/// Whether a variable is one by which a store at `location` finds its credentials. A Hive table may
/// lie in any store.
bool Serves(std::string_view variable, const std::string& location) {
  const std::string url = LowerAscii(location);
  const auto pairs = [&](std::string_view prefix, std::string_view scheme) {
    return variable.starts_with(prefix) && url.contains("://") &&
           (url.starts_with(scheme) || url.starts_with("hive2"));
  };
  return pairs("AWS_", "s3") || pairs("AZURE_", "abfs") || pairs("GOOGLE_", "gs");
}

std::optional<std::string> SecretIn(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional(ReadSecretFile(path));
}

/// A path at which this process can read `secret`, and which is on no disk.
std::string PathOf(const std::optional<std::string>& secret) {
  if (!secret) return "";
  const int fd = memfd_create("secret", MFD_CLOEXEC);
  if (fd < 0) throw Error::FromErrno("hold", "a password");
  File::Inherited(fd, "a password").Write(*secret);
  return fmt::format("/proc/self/fd/{}", fd);
}

}  // namespace

PortableRequest PortableRequest::Of(const ExportRequest& request, const std::string& target) {
  PortableRequest portable = {
      .given = request.given,
      .source = ExpandPlaceholders(request.source),
      .target = target.empty() ? ExpandPlaceholders(request.target) : target,
      .source_password = SecretIn(request.source_password_file),
      .password = target.empty() ? SecretIn(request.password_file) : std::nullopt,
      .now = request.now,
      .decimal_precision = request.decimal_precision,
      .folder = std::filesystem::current_path()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const size_t equals = setting.find('=');
    if (Serves(setting, portable.source) || Serves(setting, portable.target))
      portable.variables.emplace(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return portable;
}

ExportRequest PortableRequest::Adopt() const {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread that reads the environment has started.
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::error_code matters_only_to_relative_paths;
  std::filesystem::current_path(folder, matters_only_to_relative_paths);

  ExportRequest request = {.source = source, .target = target};
  for (const auto& [name, value] : given) FindOption(name)->Apply(request, value);
  if (request.changes && !request.mode_is_given) request.mode = Mode::kUpsert;
  request.source_password_file = PathOf(source_password);
  request.password_file = PathOf(password);
  request.now = now;
  request.decimal_precision = decimal_precision;
  return request;
}

Failure Failure::Of(const Error& error) {
  return {Kind::kError, error.code(), error.cause(), error.place(), error.hint()};
}

Failure Failure::Current() {
  try {
    throw;
  } catch (const WrongGuess& guess) {
    return {guess.about == WrongGuess::About::kText ? Kind::kWrongText : Kind::kWrongNanos};
  } catch (const RowRefused& refused) {
    return {.kind = Kind::kRowRefused,
            .cause = refused.refusal().reason,
            .place = {.column = refused.refusal().column}};
  } catch (const SchemaOutgrown&) {
    return {Kind::kSchemaOutgrown};
  } catch (...) {
    return Of(CurrentError());
  }
}

Error Failure::AsError() const { return Error(code, "{}", cause).At(place).Hint(hint); }

void Failure::Throw() const {
  if (kind == Kind::kWrongText) throw WrongGuess(WrongGuess::About::kText);
  if (kind == Kind::kWrongNanos) throw WrongGuess(WrongGuess::About::kNanos);
  if (kind == Kind::kRowRefused) throw RowRefused({cause, place.column}, std::nullopt);
  if (kind == Kind::kSchemaOutgrown) throw SchemaOutgrown("the source");
  throw AsError();
}

std::string SignatureOf(const Plan& plan) {
  std::string signature;
  for (const ColumnPlan& column : plan.columns) {
    const TargetColumn& target = column.target;
    signature += Pack(column.source_index, column.field_type, target.name, target.type,
                      target.native_type, target.nullable);
  }
  return signature;
}

}  // namespace wharf
