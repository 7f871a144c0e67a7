#include "connectors/object_store/client.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/io_util.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cerrno>

#include "base/strings.h"

namespace wharf::store {
namespace {

bool MentionsAny(std::string_view message, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return message.contains(sign); });
}

/// Arrow passes on the kind of a fault only in the words of each system's library.
Code CodeOf(const arrow::Status& status) {
  const std::string& message = status.message();
  if (IsAbsence(status) || message.contains("NO_SUCH_BUCKET")) return Code::kNotFound;
  const bool may_pass =
      MentionsAny(message, {// S3
                            "NETWORK_CONNECTION", "SLOW_DOWN", "THROTTLING", "INTERNAL_FAILURE",
                            "REQUEST_TIMEOUT", "HTTP status 5", "HTTP status 429",
                            // S3 and Google
                            "UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED",
                            // Azure
                            "ServerBusy", "OperationTimedOut", "InternalError",
                            "Fail to get a new connection", "Error while", "Connection was closed",
                            // HDFS
                            "Connection refused", "Connection reset", "timed out"});
  return may_pass ? Code::kUnavailable : Code::kIo;
}

std::string WithoutSecrets(std::string message, std::span<const std::string> secrets) {
  for (const std::string& secret : secrets) {
    if (!secret.empty()) message = ReplaceAll(message, secret, "***");
  }
  // Azure quotes the URL of a request, with the signature of its token.
  for (size_t at = 0; (at = message.find("sig=", at)) != std::string::npos;) {
    at += 4;
    message.replace(at, message.find_first_of("&' \n", at) - at, "***");
  }
  return message;
}

}  // namespace

bool IsAbsence(const arrow::Status& status) {
  return arrow::internal::ErrnoFromStatus(status) == ENOENT ||
         MentionsAny(status.message(), {"NO_SUCH_KEY", "BlobNotFound", "PathNotFound"});
}

std::string Client::Inner(const std::string& path) const {
  std::string inner = system_.root + path.substr(std::min(system_.origin.size(), path.size()));
  if (inner.size() > 1 && inner.ends_with('/')) inner.pop_back();
  return inner;
}

std::string Client::VersionOf(const std::string& path) {
  return Call("read", path,
              [inner = Inner(path)](arrow::fs::FileSystem& files) -> arrow::Result<std::string> {
                const auto file = files.OpenInputFile(inner);
                if (IsAbsence(file.status())) return "";
                ARROW_RETURN_NOT_OK(file.status());
                ARROW_ASSIGN_OR_RAISE(const int64_t size, (*file)->GetSize());
                ARROW_ASSIGN_OR_RAISE(const auto metadata, (*file)->ReadMetadata());
                for (int64_t i = 0; metadata != nullptr && i < metadata->size(); ++i) {
                  if (EqualsIgnoringAsciiCase(metadata->key(i), "etag"))
                    return fmt::format("{} {}", size, metadata->value(i));
                }
                ARROW_ASSIGN_OR_RAISE(const auto info, files.GetFileInfo(inner));
                return fmt::format("{} {}", size, info.mtime().time_since_epoch().count());
              });
}

arrow::fs::FileSystem& Client::Connected() {
  const std::scoped_lock lock(mutex_);
  if (file_system_ == nullptr) {
    const auto connected = system_.connect();
    Check(connected.status(), "reach", system_.origin);
    file_system_ = *connected;
  }
  return *file_system_;
}

void Client::Check(const arrow::Status& status, std::string_view action,
                   const std::string& path) const {
  if (status.ok()) return;
  std::string message = WithoutSecrets(status.message(), system_.secrets);
  // What comes before this only repeats the path.
  if (const size_t at = message.find("AWS Error "); at != std::string::npos) message.erase(0, at);
  std::string hint;
  const Code code = CodeOf(status);
  if (code == Code::kUnavailable) hint = "check the endpoint; --retry tries again";
  if (MentionsAny(message, {"ACCESS_DENIED", "SIGNATURE_DOES_NOT", "INVALID_ACCESS_KEY"}))
    hint = "check the credentials, and what they are allowed to do";
  if (message.contains("HTTP status 301"))
    hint = "give the bucket's region, as in ?region=eu-west-1";
  if (MentionsAny(message, {"libhdfs", "libjvm"}))
    hint = "HDFS needs Hadoop's client: set HADOOP_HOME, JAVA_HOME and CLASSPATH";
  throw Error(code, "cannot {} {}: {}", action, path, message).Hint(hint);
}

}  // namespace wharf::store
