#include "catalog/tokens.h"

#include <array>

#include "catalog/vault.h"

namespace wharf {
namespace {

using namespace std::chrono_literals;

std::string_view NameOf(TokenKind kind) {
  return std::to_array<std::string_view>({"api", "session", "password", "setup", "feed"})
      .at(std::to_underlying(kind));
}

Json Expiry(TokenKind kind) {
  if (kind == TokenKind::kApi || kind == TokenKind::kFeed) return nullptr;
  return NowMillis() + std::chrono::milliseconds(kind == TokenKind::kSession ? 12h : 72h).count();
}

}  // namespace

std::string IssueToken(Catalog& catalog, Token& token) {
  // The prefix lets scanners find one that has strayed into a repository.
  const std::string secret = (token.kind == TokenKind::kApi ? "wharf_" : "") + NewSecret();
  catalog.Change("DELETE FROM tokens WHERE expires_at <= ?", {NowMillis()});
  token.id = catalog.Number(
      "INSERT INTO tokens VALUES (NULL, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?, ?) RETURNING id",
      {HashOfSecret(secret), NameOf(token.kind), token.user, token.object, token.label, NowMillis(),
       Expiry(token.kind)});
  return secret;
}

std::optional<Token> FindToken(Catalog& catalog, TokenKind kind, std::string_view secret) {
  const Json row = catalog.Row(
      "SELECT id, user, object, label FROM tokens WHERE hash = ? AND kind = ? AND "
      "coalesce(expires_at > ?, true)",
      {HashOfSecret(secret), NameOf(kind), NowMillis()});
  if (row.is_null()) return std::nullopt;
  return Token{kind, CountOf(row, "user", 0), CountOf(row, "object", 0), row["label"], row["id"]};
}

void RevokeToken(Catalog& catalog, int64_t id) {
  catalog.Change("DELETE FROM tokens WHERE id = ?", {id});
}

void RevokeTokensOf(Catalog& catalog, int64_t user, TokenKind kind) {
  catalog.Change("DELETE FROM tokens WHERE user IS nullif(?, 0) AND kind = ?",
                 {user, NameOf(kind)});
}

}  // namespace wharf
