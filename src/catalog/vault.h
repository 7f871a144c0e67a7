#pragma once

// Secrets at rest.

#include <filesystem>
#include <string>
#include <string_view>

namespace wharf {

/// AES-256-GCM, under the file `key` in `home`, which is made when first needed.
std::string Encrypt(const std::filesystem::path& home, std::string_view plain);
/// Throws if the key is missing, or another.
std::string Decrypt(const std::filesystem::path& home, const std::string& sealed);

/// 256 random bits, in hexadecimal.
std::string NewSecret();
/// SHA-256, which is enough for a secret that is random.
std::string HashOfSecret(std::string_view secret);

/// scrypt, with its salt and cost.
std::string HashOfPassword(std::string_view password);
/// Takes as long for an empty `hash`, which nothing matches.
bool MatchesPassword(const std::string& hash, std::string_view password);

/// Takes a time that does not depend on where they differ.
bool IsSameSecret(std::string_view a, std::string_view b);

}  // namespace wharf
