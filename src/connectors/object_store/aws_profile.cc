#include "connectors/object_store/aws_profile.h"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "base/strings.h"
#include "connectors/object_store/store_url.h"

namespace wharf::store {

AwsProfile AwsProfile::Read() {
  std::string path = FromEnvironment({"AWS_CONFIG_FILE"});
  if (path.empty()) path = FromEnvironment({"HOME"}) + "/.aws/config";

  // Keyed as "section/name", and an indented setting as "section/parent/name".
  std::map<std::string, std::string> settings;
  std::string section;
  std::string parent;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const std::string_view text = Trim(line);
    const size_t equals = text.find('=');
    if (text.starts_with('[')) {
      section = Trim(text.substr(1, text.find(']') - 1));
      if (section.starts_with("profile ")) section = std::string(Trim(section.substr(8)));
      parent.clear();
    } else if (equals != std::string_view::npos && text.front() != '#' && text.front() != ';') {
      const std::string name(Trim(text.substr(0, equals)));
      const std::string_view value = Trim(text.substr(equals + 1));
      if (!IsBlank(line.front())) parent.clear();
      settings[fmt::format("{}/{}{}", section, parent, name)] = value;
      if (value.empty()) parent = name + '/';
    }
  }

  std::string profile = FromEnvironment({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"});
  if (profile.empty()) profile = "default";
  std::string endpoint =
      settings["services " + settings[profile + "/services"] + "/s3/endpoint_url"];
  if (endpoint.empty()) endpoint = settings[profile + "/s3/endpoint_url"];
  if (endpoint.empty()) endpoint = settings[profile + "/endpoint_url"];
  return {settings[profile + "/region"], endpoint};
}

}  // namespace wharf::store
