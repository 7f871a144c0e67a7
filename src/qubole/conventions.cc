#include "qubole/conventions.h"

#include "base/strings.h"

namespace wharf::qubole {

Paging::Paging(const Json& parameters, int64_t usual_size)
    : page_(CountOf(parameters, "page", 1)), size_(CountOf(parameters, "per_page", usual_size)) {
  if (page_ < 1 || page_ > INT32_MAX) throw Error(Code::kUsage, "page counts from 1");
  if (size_ < 1 || size_ > kLargest)
    throw Error(Code::kUsage, "per_page must be from 1 to {}", kLargest);
}

Json Paging::Page(const char* key, std::vector<Json> items) const {
  const bool has_more = std::ssize(items) > size_;
  if (has_more) items.pop_back();
  return {{"paging_info",
           {{"previous_page", page_ > 1 ? Json(page_ - 1) : Json()},
            {"next_page", has_more ? Json(page_ + 1) : Json()},
            {"per_page", size_}}},
          {key, std::move(items)}};
}

std::vector<std::string> ItemsOf(const Json& object, const std::string& field) {
  std::vector<std::string> items = MemberOf(object, field).is_array()
                                       ? TextsOf(object, field)
                                       : Split(TextOf(object, field), ',');
  for (std::string& item : items) item = std::string(Trim(item));
  std::erase(items, "");
  return items;
}

Json WithoutNulls(const Json& object) {
  if (!object.is_object()) throw Error(Code::kUsage, "the body must have named fields");
  Json kept = Json::object();
  for (const auto& member : object.items()) {
    if (!member.value().is_null()) kept[member.key()] = member.value();
  }
  return kept;
}

}  // namespace wharf::qubole
