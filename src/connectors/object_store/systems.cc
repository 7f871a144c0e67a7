#include "connectors/object_store/systems.h"

#include <arrow/filesystem/azurefs.h>
#include <arrow/filesystem/gcsfs.h>
#include <arrow/filesystem/hdfs.h>
#include <arrow/filesystem/s3fs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/object_store/aws_profile.h"

namespace wharf::store {
namespace {

namespace afs = arrow::fs;
using Connected = arrow::Result<std::shared_ptr<afs::FileSystem>>;

/// Arrow's own message would quote the URL, with any secret in it.
template <typename Options>
Options Parsed(arrow::Result<Options> options, const StoreUrl& url) {
  if (options.ok()) return *std::move(options);
  throw Error(Code::kUsage, "the {}:// URL has a host or a setting that is not valid", url.scheme);
}

/// Rides out a hiccup. Waiting any longer is for --retry to decide.
class FewRetries : public afs::S3RetryStrategy {
 public:
  bool ShouldRetry(const AWSErrorDetail& error, int64_t retries) override {
    return error.should_retry && retries < 3;
  }
  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, int64_t retries) override {
    return int64_t{50} << retries;
  }
};

struct S3Settings {
  std::string endpoint = FromEnvironment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  std::string region = FromEnvironment({"AWS_REGION", "AWS_DEFAULT_REGION"});
  std::string scheme = "https";
  std::string ca_file = FromEnvironment({"AWS_CA_BUNDLE"});
  std::string anonymous;

  explicit S3Settings(const StoreUrl& url) {
    for (const auto& [name, value] : url.Settings()) Named(name) = value;
    const AwsProfile profile = AwsProfile::Read();
    if (endpoint.empty()) endpoint = profile.endpoint;
    if (region.empty()) region = profile.region;
    if (const size_t end = endpoint.find("://"); end != std::string::npos) {
      scheme = LowerAscii(endpoint.substr(0, end));
      endpoint.erase(0, end + 3);
    }
    if (endpoint.ends_with('/')) endpoint.pop_back();
    if (scheme != "http" && scheme != "https")
      throw Error(Code::kUsage, "the endpoint of S3 must start with https:// or http://");
  }

  std::string& Named(const std::string& name) {
    if (name == "endpoint_override") return endpoint;
    if (name == "region") return region;
    if (name == "scheme") return scheme;
    if (name == "tls_ca_file_path") return ca_file;
    if (name == "anonymous") return anonymous;
    throw Error(Code::kUsage, "{} is not a setting of an S3 URL", Quoted(name))
        .Hint("the settings are region, endpoint_override, scheme, tls_ca_file_path and anonymous");
  }
};

Connected ConnectS3(const StoreUrl& url, const S3Settings& settings) {
  ARROW_RETURN_NOT_OK(afs::EnsureS3Initialized());
  afs::S3Options options = settings.anonymous == "true" ? afs::S3Options::Anonymous()
                           : url.password ? afs::S3Options::FromAccessKey(url.user, *url.password)
                                          : afs::S3Options::Defaults();
  if (settings.anonymous != "true" && options.GetAccessKey().empty()) {
    throw Error(Code::kRefused, "found no credentials for S3")
        .Hint(
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for the role of an "
            "EC2 instance, AWS_EC2_METADATA_DISABLED=false; for a public bucket, add "
            "?anonymous=true");
  }
  options.endpoint_override = settings.endpoint;
  options.scheme = settings.scheme;
  options.region = settings.region;
  if (options.region.empty() && settings.endpoint.empty()) {
    ARROW_ASSIGN_OR_RAISE(options.region, afs::ResolveS3BucketRegion(url.host));
  }
  options.tls_ca_file_path = settings.ca_file;
  options.connect_timeout = 10;
  options.request_timeout = 60;
  options.allow_delayed_open = true;
  options.retry_strategy = std::make_shared<FewRetries>();
  return afs::S3FileSystem::Make(options);
}

System S3(const StoreUrl& url) {
  if (url.user.empty() == url.password.has_value())
    throw Error(Code::kUsage, "credentials in an S3 URL are written KEY:SECRET@bucket");
  return {.origin = fmt::format("{}://{}/", url.scheme, url.host),
          .root = url.host + '/',
          .secrets = {url.password.value_or(""), FromEnvironment({"AWS_SECRET_ACCESS_KEY"}),
                      FromEnvironment({"AWS_SESSION_TOKEN"})},
          .uploads_atomically = true,
          .largest_move = 5'000 * kMiB,
          .connect = [url, settings = S3Settings(url)] { return ConnectS3(url, settings); }};
}

System Gcs(const StoreUrl& url) {
  // Without any of these, Google's library would go on to ask a metadata server.
  const std::string saved_login =
      FromEnvironment({"HOME"}) + "/.config/gcloud/application_default_credentials.json";
  if (url.user != "anonymous" && access(saved_login.c_str(), F_OK) != 0 &&
      FromEnvironment({"GOOGLE_APPLICATION_CREDENTIALS", "GCE_METADATA_ROOT"}).empty()) {
    throw Error(Code::kRefused, "found no credentials for Google Cloud Storage")
        .Hint(
            "set GOOGLE_APPLICATION_CREDENTIALS; for the account of a Google Cloud machine, "
            "GCE_METADATA_ROOT=metadata.google.internal; for a public bucket, write "
            "gs://anonymous@bucket");
  }
  afs::GcsOptions options = Parsed(afs::GcsOptions::FromUri(url.WithoutPath("gs"), nullptr), url);
  if (!options.retry_limit_seconds) options.retry_limit_seconds = 15;
  return {.origin = fmt::format("gs://{}/", url.host),
          .root = url.host + '/',
          .connect = [options] -> Connected { return afs::GcsFileSystem::Make(options); }};
}

/// Azure's default chain is never used, since it asks a metadata server.
arrow::Status ChooseAzureCredentials(const StoreUrl& url, const std::string& key,
                                     const std::string& token, afs::AzureOptions& options) {
  if (url.Setting("sig") || url.Setting("client_id") || url.Setting("credential_kind"))
    return arrow::Status::OK();
  if (!key.empty()) return options.ConfigureAccountKeyCredential(key);
  if (!token.empty()) return options.ConfigureSASCredential(token[0] == '?' ? token : '?' + token);
  if (!FromEnvironment({"AZURE_FEDERATED_TOKEN_FILE"}).empty())
    return options.ConfigureWorkloadIdentityCredential();
  if (!FromEnvironment({"AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH"}).empty())
    return options.ConfigureEnvironmentCredential();
  return options.ConfigureCLICredential();
}

System Azure(const StoreUrl& url) {
  std::string root;
  afs::AzureOptions options =
      Parsed(afs::AzureOptions::FromUri(url.WithoutPath("abfs"), &root), url);
  if (options.account_name.empty())
    options.account_name = FromEnvironment({"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"});
  if (options.account_name.empty()) {
    throw Error(Code::kUsage, "the {}:// URL names no storage account", url.scheme)
        .Hint("write abfs://container@account.dfs.core.windows.net/path");
  }
  const std::string key =
      url.password.value_or(FromEnvironment({"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"}));
  const std::string token = FromEnvironment({"AZURE_STORAGE_SAS_TOKEN"});
  if (!root.empty() && !root.ends_with('/')) root += '/';
  return {.origin = fmt::format("{}://{}{}/", url.scheme, url.user.empty() ? "" : url.user + '@',
                                url.host),
          .root = root,
          .secrets = {key, url.Setting("client_secret").value_or(""),
                      FromEnvironment({"AZURE_CLIENT_SECRET"})},
          .has_folders = true,
          .connect = [=] mutable -> Connected {
            ARROW_RETURN_NOT_OK(ChooseAzureCredentials(url, key, token, options));
            return afs::AzureFileSystem::Make(options);
          }};
}

System Hdfs(const StoreUrl& url) {
  afs::HdfsOptions options;
  if (url.host.empty()) {
    options.ConfigureEndPoint("default", 0);
  } else {
    options = Parsed(afs::HdfsOptions::FromUri(url.WithoutPath("hdfs")), url);
  }
  if (!url.user.empty()) options.ConfigureUser(url.user);
  // Zero leaves it to the cluster's configuration.
  if (!url.Setting("replication")) options.ConfigureReplication(0);
  return {.origin = fmt::format("hdfs://{}/", url.host),
          .root = "/",
          .has_folders = true,
          .connect = [options] -> Connected { return afs::HadoopFileSystem::Make(options); }};
}

}  // namespace

System SystemAt(const StoreUrl& url) {
  if (url.scheme.starts_with("s3")) return S3(url);
  if (url.scheme.starts_with("abfs")) return Azure(url);
  return url.scheme == "hdfs" ? Hdfs(url) : Gcs(url);
}

}  // namespace wharf::store
