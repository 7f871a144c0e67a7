#include "connectors/tableau/reply.h"

#include <algorithm>

#include "formats/xml/xml_parser.h"
#include "types/field_type.h"

namespace wharf::tableau {
namespace {

class TreeBuilder : public xml::Handler {
 public:
  void Start(const xml::Name& name, std::span<const xml::Attribute> attributes) override {
    if (open_.size() > kMaxNesting) throw Error(Code::kLimit, "is nested too deeply");
    Element& element = open_.emplace_back(std::string(name.local));
    for (const xml::Attribute& attribute : attributes)
      element.attributes.emplace(attribute.name.local, attribute.value);
  }
  void Text(std::string_view text) override { open_.back().text += text; }
  void End() override {
    open_.rbegin()[1].children.push_back(std::move(open_.back()));
    open_.pop_back();
  }

  const Element& Root() const { return open_.front()["tsResponse"]; }

 private:
  std::vector<Element> open_ = std::vector<Element>(1);
};

}  // namespace

Element Element::Parse(std::string_view xml) {
  TreeBuilder builder;
  try {
    xml::Parser("the reply", builder).Feed(xml, true);
  } catch (const Error&) {
    return {};
  }
  return builder.Root();
}

const Element& Element::operator[](std::string_view child) const {
  static const Element kAbsent;
  const auto found = std::ranges::find(children, child, &Element::name);
  return found == children.end() ? kAbsent : *found;
}

std::string Element::Attribute(const std::string& attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? "" : found->second;
}

}  // namespace wharf::tableau
