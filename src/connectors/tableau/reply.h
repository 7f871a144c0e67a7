#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wharf::tableau {

/// An element of a `tsResponse`. Names are without their namespace.
struct Element {
  std::string name;
  std::map<std::string, std::string> attributes;
  std::string text;
  std::vector<Element> children;

  /// An empty element if `xml` is not well-formed, as the page of a proxy may not be.
  static Element Parse(std::string_view xml);

  /// The first child of that name, or else an empty element.
  const Element& operator[](std::string_view child) const;
  /// Empty if it is absent.
  std::string Attribute(const std::string& attribute) const;
};

}  // namespace wharf::tableau
