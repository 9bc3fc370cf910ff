#include "engine/core/sha256.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <fstream>

#include "engine/core/files.h"
#include "engine/core/forks.h"

namespace l1face {
namespace {

void check(int status) {
  if (status != 1) throw Error(Errc::unsupported, "OpenSSL cannot compute SHA-256; check its configuration");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_) throw std::bad_alloc();
  const NoFork within_openssl;
  check(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Sha256::update(std::string_view bytes) { check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size())); }

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  check(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : digest) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

std::string sha256_of_bytes(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.finish();
}

std::string sha256_of_file(const std::filesystem::path& file, uintmax_t last_left_out) {
  const uintmax_t size = require_file(file);
  std::ifstream input(file, std::ios::binary);
  std::string block(size_t{1} << 16, '\0');
  Sha256 hash;
  for (uintmax_t done = last_left_out; done < size; done += block.size()) {
    block.resize(std::min<uintmax_t>(block.size(), size - done));
    if (!input.read(block.data(), std::ssize(block))) throw system_error(file, "cannot read");
    hash.update(block);
  }
  return hash.finish();
}

}  // namespace l1face
