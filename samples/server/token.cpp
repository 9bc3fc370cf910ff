#include "samples/server/token.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <l1face/atomic_file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iomanip>

namespace l1face::server {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kUuidShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

std::string random_uuid() {
  std::array<uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error(Errc::io, "the system gives no random numbers");
  bytes[6] = 0x40 | (bytes[6] & 0x0F);  // Version 4,
  bytes[8] = 0x80 | (bytes[8] & 0x3F);  // of the usual variant.
  std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (size_t at = 0; at < kUuidShape.size(); ++at) {
    if (kUuidShape[at] == '-') text.insert(at, "-");
  }
  return text;
}

std::string make_token(const fs::path& file) {
  std::error_code ignored;  // Writing the file gives the better error.
  if (fs::create_directories(file.parent_path(), ignored))
    fs::permissions(file.parent_path(), fs::perms::owner_all, ignored);
  std::string token = random_uuid();
  AtomicFile out(file, AtomicFile::kOwnerOnly);
  out.write(token + "\n");
  out.commit();
  return token;
}

}  // namespace

bool is_uuid(std::string_view text) {
  return std::ranges::equal(text, kUuidShape, [](unsigned char given, char wanted) {
    return wanted == '-' ? given == '-' : std::isxdigit(given) != 0;
  });
}

std::string kept_token(const fs::path& file, const WarningSink& warn) {
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  if (status.type() == fs::file_type::not_found) return make_token(file);
  std::ifstream in(file);
  std::string token;
  in >> std::setw(kUuidShape.size() + 1) >> token;
  if (!in.is_open() || in.bad()) throw system_error(file, "cannot read");
  if (!is_uuid(token) || !(in >> std::ws).eof())
    throw Error(Errc::bad_format, file, "is no token file, which holds one UUID; name a new file to have one made");
  if (warn && (status.permissions() & fs::perms::others_read) != fs::perms::none)
    warn(file.string() + ": other users can read this token; `chmod 600` stops that");
  return token;
}

}  // namespace l1face::server
