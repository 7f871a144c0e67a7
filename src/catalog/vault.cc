#include "catalog/vault.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/secrets.h"
#include "base/staged_file.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeyBytes = 32;
constexpr size_t kNonceBytes = 12;
constexpr size_t kTagBytes = 16;

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void Check(int result) {
  if (result != 1) throw Error(Code::kInternal, "OpenSSL has failed");
}

std::string ToHex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string FromHex(std::string_view hex) {
  std::string bytes;
  for (size_t i = 0; i + 1 < hex.size(); i += 2)
    bytes += static_cast<char>(16 * HexValue(hex[i]) + HexValue(hex[i + 1]));
  return bytes;
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  Check(RAND_bytes(Bytes(bytes), static_cast<int>(count)));
  return bytes;
}

Error WrongKey(const fs::path& home) {
  return Error(Code::kRefused, "{} is missing, or is not the key of the saved credentials",
               (home / "key").string())
      .Hint("restore it, or save the connections again");
}

/// Encrypts and sets `tag`, or decrypts and checks it.
std::string Transform(const fs::path& home, bool encrypts, std::string_view nonce,
                      std::string_view text, std::string& tag) {
  std::string key = fs::exists(home / "key") ? FromHex(ReadSecretFile(home / "key")) : "";
  if (key.size() != kKeyBytes) throw WrongKey(home);
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  std::string out(text.size(), '\0');
  int size = 0;
  Check(EVP_CipherInit(cipher.get(), EVP_aes_256_gcm(), Bytes(key), Bytes(nonce),
                       static_cast<int>(encrypts)));
  Check(EVP_CipherUpdate(cipher.get(), Bytes(out), &size, Bytes(text),
                         static_cast<int>(text.size())));
  if (!encrypts)
    Check(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()));
  if (EVP_CipherFinal(cipher.get(), Bytes(out), &size) != 1) throw WrongKey(home);
  if (encrypts)
    Check(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag.data()));
  return out;
}

std::string Scrypt(std::string_view password, std::string_view salt) {
  // 32 MiB and three passes: one of OWASP's settings.
  constexpr uint64_t kCost = 1 << 15;
  constexpr uint64_t kBlock = 8;
  constexpr uint64_t kPasses = 3;
  std::string hash(kKeyBytes, '\0');
  Check(EVP_PBE_scrypt(password.data(), password.size(), Bytes(salt), salt.size(), kCost, kBlock,
                       kPasses, 64 * kMiB, Bytes(hash), hash.size()));
  return fmt::format("scrypt-15-8-3${}${}", ToHex(salt), ToHex(hash));
}

}  // namespace

std::string Encrypt(const fs::path& home, std::string_view plain) {
  if (!fs::exists(home / "key")) {
    StagedFile key(home / "key");
    fs::permissions(key.aside(), fs::perms::owner_read | fs::perms::owner_write);
    key.Write(NewSecret() + "\n");
    key.Publish(false);
  }
  const std::string nonce = RandomBytes(kNonceBytes);
  std::string tag(kTagBytes, '\0');
  const std::string text = Transform(home, true, nonce, plain, tag);
  return ToHex(nonce + tag + text);
}

std::string Decrypt(const fs::path& home, const std::string& sealed) {
  const std::string bytes = FromHex(sealed);
  if (bytes.size() < kNonceBytes + kTagBytes) throw WrongKey(home);
  std::string tag = bytes.substr(kNonceBytes, kTagBytes);
  return Transform(home, false, bytes.substr(0, kNonceBytes), bytes.substr(kNonceBytes + kTagBytes),
                   tag);
}

std::string NewSecret() { return ToHex(RandomBytes(kKeyBytes)); }

std::string HashOfSecret(std::string_view secret) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(Bytes(secret), secret.size(), Bytes(hash));
  return ToHex(hash);
}

std::string HashOfPassword(std::string_view password) {
  return Scrypt(password, RandomBytes(kTagBytes));
}

bool MatchesPassword(const std::string& hash, std::string_view password) {
  const std::vector<std::string> fields = Split(hash, '$');
  return IsSameSecret(hash, Scrypt(password, fields.size() == 3 ? FromHex(fields[1]) : "none"));
}

bool IsSameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace wharf
