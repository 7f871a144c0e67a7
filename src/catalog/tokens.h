#pragma once

#include <optional>

#include "catalog/catalog.h"

namespace wharf {

enum class TokenKind : uint8_t {
  kApi,
  kSession,
  kPassword,  ///< Sets its user's password, once.
  kSetup,     ///< Makes the first admin.
  kFeed,      ///< An integration link, whose label is the sheet.
};

/// What a secret allows. Only the secret's hash is stored.
struct Token {
  TokenKind kind = TokenKind::kApi;
  /// 0 for none.
  int64_t user = 0;
  int64_t object = 0;
  std::string label;
  int64_t id = 0;
};

/// Sets its id, and returns its secret. A session lasts 12 hours, and a link for a password 3 days.
std::string IssueToken(Catalog& catalog, Token& token);
/// Nothing if it is unknown, of another kind, or has expired.
std::optional<Token> FindToken(Catalog& catalog, TokenKind kind, std::string_view secret);
void RevokeToken(Catalog& catalog, int64_t id);
void RevokeTokensOf(Catalog& catalog, int64_t user, TokenKind kind);

}  // namespace wharf
