#include "formats/xml/xml_parser.h"

// Declares the limits on entities.
#define XML_DTD
#include <expat.h>
#include <simdutf.h>

#include "base/strings.h"
#include "formats/records/record_parser.h"
#include "formats/text/text_stream.h"

namespace wharf::xml {
namespace {

/// No name or URI in XML can hold it.
constexpr char kNameSeparator = '\x01';

Name SplitName(std::string_view joined) {
  const size_t first = joined.find(kNameSeparator);
  if (first == std::string_view::npos) return {.local = joined};
  const size_t second = std::min(joined.find(kNameSeparator, first + 1), joined.size());
  return {joined.substr(0, first), joined.substr(first + 1, second - first - 1),
          joined.substr(std::min(second + 1, joined.size()))};
}

/// The input from where Expat is, as far as it has it.
std::string_view InputAhead(XML_Parser expat) {
  int offset = 0;
  int size = 0;
  const char* const buffer = XML_GetInputContext(expat, &offset, &size);
  return buffer == nullptr ? std::string_view() : std::string_view(buffer + offset, buffer + size);
}

}  // namespace

Parser::Parser(std::string source, Handler& handler)
    : source_(std::move(source)),
      handler_(handler),
      expat_(XML_ParserCreateNS("UTF-8", kNameSeparator)) {
  if (expat_ == nullptr) throw std::bad_alloc();
  XML_SetReturnNSTriplet(expat_, XML_TRUE);
  XML_SetUserData(expat_, this);
  XML_SetBillionLaughsAttackProtectionActivationThreshold(expat_, 4 * kMiB);
  XML_SetBillionLaughsAttackProtectionMaximumAmplification(expat_, 10);
  SetHandlers();
}

Parser::~Parser() { XML_ParserFree(expat_); }

template <typename Act>
void Parser::Guarded(void* self, Act act) {
  Parser& parser = *static_cast<Parser*>(self);
  if (parser.failure_) return;
  parser.bytes_since_event_ = 0;
  try {
    act(parser);
  } catch (...) {
    parser.failure_ = std::current_exception();
    XML_StopParser(parser.expat_, XML_FALSE);
  }
}

void Parser::SetHandlers() {
  XML_SetElementHandler(
      expat_,
      [](void* self, const char* name, const char** attributes) {
        Guarded(self, [&](Parser& parser) { parser.Start(name, attributes); });
      },
      [](void* self, const char*) {
        Guarded(self, [](Parser& parser) { parser.handler_.End(); });
      });
  XML_SetCharacterDataHandler(expat_, [](void* self, const char* text, int size) {
    Guarded(self, [&](Parser& parser) { parser.handler_.Text({text, text + size}); });
  });
  XML_SetExternalEntityRefHandler(
      expat_, [](XML_Parser, const char*, const char*, const char*, const char*) -> int {
        return XML_STATUS_ERROR;
      });
  XML_SetSkippedEntityHandler(expat_, [](void* self, const char* name, int is_parameter) {
    Guarded(self, [&](const Parser& parser) {
      if (is_parameter == 0) throw parser.Unexpandable(name);
    });
  });
  XML_SetNotStandaloneHandler(expat_, [](void* self) -> int {
    static_cast<Parser*>(self)->has_outside_declarations_ = true;
    return XML_STATUS_OK;
  });
  XML_SetEntityDeclHandler(expat_, [](void* self, const char* name, int is_parameter, auto...) {
    Guarded(self, [&](Parser& parser) {
      if (is_parameter == 0) parser.entities_.insert(name);
    });
  });
}

void Parser::Start(const char* name, const char** attributes) {
  if (has_outside_declarations_ && *attributes != nullptr) RefuseUndeclaredInTag();
  attributes_.clear();
  for (; *attributes != nullptr; attributes += 2)
    attributes_.push_back({SplitName(attributes[0]), attributes[1]});
  handler_.Start(SplitName(name), attributes_);
}

/// Expat drops such an entity from an attribute without a word.
void Parser::RefuseUndeclaredInTag() const {
  const std::string_view tag = InputAhead(expat_).substr(0, XML_GetCurrentByteCount(expat_));
  for (size_t at = tag.find('&'); at != std::string_view::npos; at = tag.find('&', at + 1)) {
    const std::string entity(tag.substr(at + 1, tag.find(';', at) - at - 1));
    if (!entity.starts_with('#') && !entities_.contains(entity)) throw Unexpandable(entity);
  }
}

void Parser::Feed(std::string_view text, bool is_last) {
  bytes_since_event_ += text.size();
  if (bytes_since_event_ > kMaxFieldBytes + kMiB) {
    throw Error(Code::kLimit, "a tag or comment is longer than the limit of 256 MiB").At(place());
  }
  if (XML_Parse(expat_, text.data(), static_cast<int>(text.size()), is_last ? 1 : 0) ==
      XML_STATUS_OK)
    return;
  if (failure_) std::rethrow_exception(failure_);
  throw Fault();
}

Place Parser::place() const { return {source_, XML_GetCurrentLineNumber(expat_)}; }

Error Parser::Unexpandable(std::string_view entity) const {
  return Error(Code::kInvalidData,
               "has the entity {}, which it does not declare; a DTD elsewhere is never read",
               Quoted(entity))
      .At(place())
      .Hint("write the character itself, or declare the entity in the file");
}

Error Parser::Fault() const {
  const XML_Error code = XML_GetErrorCode(expat_);
  switch (code) {
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_UNCLOSED_CDATA_SECTION:
    case XML_ERROR_PARTIAL_CHAR:
      return records::CutOff(place());
    case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
    case XML_ERROR_NO_MEMORY:
      return Error(Code::kLimit, "its entities expand past the limit of 10 times its size")
          .At(place());
    case XML_ERROR_EXTERNAL_ENTITY_HANDLING:
    case XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF:
      return Error(Code::kRefused, "has an external entity, which is never read")
          .At(place())
          .Hint("put its text in the file");
    default:
      break;
  }
  std::string_view shown = InputAhead(expat_).substr(0, 24);
  shown = shown.substr(
      0, std::min(shown.find('\n'), simdutf::trim_partial_utf8(shown.data(), shown.size())));
  RequireUtf8(shown, '\n', place());
  return Error(Code::kInvalidData, "is not well-formed XML at {}: {}", Quoted(shown),
               XML_ErrorString(code))
      .At(place())
      .Hint(
          "every tag must be closed inside one root element, and & and < in text are written &amp; "
          "and &lt;");
}

}  // namespace wharf::xml
