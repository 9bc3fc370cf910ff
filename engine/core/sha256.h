// SHA-256, always as 64 lower-case hexadecimal digits.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace l1face {

class Sha256 {
 public:
  Sha256();
  void update(std::string_view bytes);
  /// The hash of all that was given. Call it once.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_of_bytes(std::string_view bytes);
/// `file` must pass require_file(). So many bytes at its end may be left out.
std::string sha256_of_file(const std::filesystem::path& file, uintmax_t last_left_out = 0);

}  // namespace l1face
