#include "sqoop/hadoop.h"

#include <expat.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/strings.h"
#include "connectors/files/location.h"
#include "connectors/registry/locations.h"

namespace wharf::sqoop {
namespace {

using Names = std::initializer_list<std::string_view>;

const Names kHonoured = {".access.key",
                         ".secret.key",
                         ".session.token",
                         ".endpoint",
                         ".endpoint.region",
                         ".connection.ssl.enabled",
                         ".aws.credentials.provider",
                         ".path.style.access",
                         ".awsAccessKeyId",
                         ".awsSecretAccessKey",
                         ".defaultFS",
                         ".default.name"};
/// To pass over one of these would be to go somewhere else, or as someone else.
const Names kRefused = {".proxy.", ".assumed.role.", ".credential.provider.path", "fs.azure.",
                        "fs.gs.auth."};

/// Adds the properties of a file such as core-site.xml.
void ReadSiteFile(const std::string& path, Properties& properties) {
  struct Reading {
    Properties& properties;
    std::string text;
    std::string name;
    std::string value;
  } reading = {properties};
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  XML_SetUserData(parser.get(), &reading);
  XML_SetCharacterDataHandler(parser.get(), [](void* state, const char* text, int size) {
    static_cast<Reading*>(state)->text.append(text, size);
  });
  XML_SetEndElementHandler(parser.get(), [](void* state, const char* tag) {
    Reading& own = *static_cast<Reading*>(state);
    const std::string text(Trim(ReplaceAll(std::exchange(own.text, ""), "\n", " ")));
    const std::string_view element = tag;
    if (element == "name") own.name = text;
    if (element == "value") own.value = text;
    if (element == "property")
      own.properties[std::exchange(own.name, "")] = std::exchange(own.value, "");
  });
  const std::string xml = ReadFile(path);
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE) !=
      XML_STATUS_OK) {
    throw Error(Code::kUsage, "is not XML: {}", XML_ErrorString(XML_GetErrorCode(parser.get())))
        .At({path, XML_GetCurrentLineNumber(parser.get())});
  }
}

bool IsS3(const std::string& location) { return SchemeOf(location).starts_with("s3"); }

}  // namespace

Hadoop::Hadoop(const Arguments& arguments) {
  const std::string folder = Variable("HADOOP_CONF_DIR");
  if (const std::string site = folder + "/core-site.xml";
      !folder.empty() && std::filesystem::exists(site))
    ReadSiteFile(site, properties_);
  if (arguments.Has("conf")) ReadSiteFile(arguments.Get("conf"), properties_);
  if (arguments.Has("fs")) properties_["fs.defaultFS"] = arguments.Get("fs");
  for (const auto& property : arguments.properties) {
    const std::string& name = property.first;
    if (std::ranges::any_of(kRefused, [&](std::string_view part) { return name.contains(part); }))
      throw Error(Code::kUsage, "-D {} cannot be honoured", name)
          .Hint("a store's credentials come from its usual variables and files");
    if (!name.starts_with("fs.") ||
        std::ranges::none_of(kHonoured, [&](std::string_view end) { return name.ends_with(end); }))
      idle_.push_back(name);
    properties_[name == "fs.default.name" ? "fs.defaultFS" : name] = property.second;
  }
}

std::string Hadoop::Get(const std::string& name) const {
  const auto found = properties_.find(name);
  return found == properties_.end() ? "" : found->second;
}

std::string Hadoop::OfBucket(const std::string& location, const std::string& name) const {
  const std::string own = Get(fmt::format("fs.s3a.bucket.{}.{}", Split(location, '/').at(2), name));
  return own.empty() ? Get("fs.s3a." + name) : own;
}

std::string Hadoop::Locate(const std::string& path) const {
  std::string location = path;
  // Hadoop lets a URL leave out an empty host.
  for (const std::string scheme : {"file:", "hdfs:"}) {
    if (path.starts_with(scheme + "/") && !path.starts_with(scheme + "//"))
      location.insert(scheme.size(), "//");
  }
  std::string root = Get("fs.defaultFS").empty() ? Get("fs.default.name") : Get("fs.defaultFS");
  if (location.starts_with("file://")) {
    location.erase(0, location.find("//") + 2);
  } else if (SchemeOf(location).empty() && !SchemeOf(root).empty() && SchemeOf(root) != "file") {
    const std::string user =
        Variable("HADOOP_USER_NAME").empty() ? Variable("USER") : Variable("HADOOP_USER_NAME");
    root.resize(std::min(root.find('/', root.find("://") + 3), root.size()));
    location = root + (path.starts_with('/') ? "" : "/user/" + user + "/") + path;
  }
  // A name that would mean something else to Wharf.
  if (SchemeOf(location).empty() &&
      (location.contains("${") || location.starts_with('@') || location == "-"))
    return FileLocation(std::filesystem::absolute(location));
  if (IsS3(location) &&
      OfBucket(location, "aws.credentials.provider").ends_with("AnonymousAWSCredentialsProvider"))
    location += "?anonymous=true";
  return location;
}

Properties Hadoop::EnvironmentFor(const std::string& location) const {
  if (!IsS3(location)) return {};
  const auto credential = [&](const std::string& name, const std::string& older_name) {
    const std::string older = Get(fmt::format("fs.{}.{}", SchemeOf(location), older_name));
    return older.empty() ? OfBucket(location, name) : older;
  };
  std::string endpoint = OfBucket(location, "endpoint");
  if (!endpoint.empty() && !endpoint.contains("://"))
    endpoint.insert(
        0, OfBucket(location, "connection.ssl.enabled") == "false" ? "http://" : "https://");
  Properties variables = {{"AWS_ACCESS_KEY_ID", credential("access.key", "awsAccessKeyId")},
                          {"AWS_SECRET_ACCESS_KEY", credential("secret.key", "awsSecretAccessKey")},
                          {"AWS_SESSION_TOKEN", OfBucket(location, "session.token")},
                          {"AWS_ENDPOINT_URL_S3", endpoint},
                          {"AWS_REGION", OfBucket(location, "endpoint.region")}};
  std::erase_if(variables, [](const auto& variable) { return variable.second.empty(); });
  // A token that is in the environment belongs to another key.
  if (variables.contains("AWS_ACCESS_KEY_ID") && !Variable("AWS_SESSION_TOKEN").empty())
    variables.try_emplace("AWS_SESSION_TOKEN", "");
  return variables;
}

}  // namespace wharf::sqoop
