#include <l1face/error.h>

#include "engine/core/addresses.h"

namespace l1face {
namespace {

/// A file that exists may have any name.
std::string shown_name(const std::filesystem::path& file) {
  std::error_code ignored;
  const bool is_address = looks_like_address(file.string()) && !std::filesystem::exists(file, ignored);
  return is_address ? without_secrets(file.string()) : file.string();
}

}  // namespace

struct Error::Parts {
  std::filesystem::path file;
  std::string cause;
};

Error::Error(Errc code, const std::filesystem::path& file, std::string_view cause)
    : Error(code, std::make_shared<Parts>(Parts{shown_name(file), std::string(cause)})) {}

Error::Error(Errc code, std::shared_ptr<const Parts> parts)
    : std::runtime_error(parts->file.string() + ": " + parts->cause), code_(code), parts_(std::move(parts)) {}

const std::filesystem::path& Error::file() const noexcept {
  static const std::filesystem::path none;
  return parts_ ? parts_->file : none;
}

const char* Error::cause() const noexcept { return parts_ ? parts_->cause.c_str() : what(); }

}  // namespace l1face
