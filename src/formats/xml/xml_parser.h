#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/error.h"

struct XML_ParserStruct;

namespace wharf::xml {

struct Name {
  std::string_view space;  ///< The URI; empty for none.
  std::string_view local;
  std::string_view prefix;
};

struct Attribute {
  Name name;
  std::string_view value;
};

class Handler {
 public:
  virtual ~Handler() = default;
  virtual void Start(const Name& name, std::span<const Attribute> attributes) = 0;
  virtual void Text(std::string_view text) = 0;
  virtual void End() = 0;
};

/// Expat, set to open nothing but its input, and to refuse an entity that it cannot expand safely.
class Parser {
 public:
  Parser(std::string source, Handler& handler);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  /// `text` is UTF-8, whatever it declares. Throws what the handler threw, too.
  void Feed(std::string_view text, bool is_last);
  Place place() const;

 private:
  /// Runs `act(parser)` for a callback, through which no exception may pass.
  template <typename Act>
  static void Guarded(void* self, Act act);
  void SetHandlers();
  void Start(const char* name, const char** attributes);
  void RefuseUndeclaredInTag() const;
  Error Fault() const;
  Error Unexpandable(std::string_view entity) const;

  std::string source_;
  Handler& handler_;
  XML_ParserStruct* expat_;
  std::vector<Attribute> attributes_;
  std::exception_ptr failure_;
  /// A DTD elsewhere might declare entities, so Expat lets an unknown one pass.
  bool has_outside_declarations_ = false;
  std::unordered_set<std::string> entities_ = {"amp", "apos", "gt", "lt", "quot"};
  size_t bytes_since_event_ = 0;
};

}  // namespace wharf::xml
