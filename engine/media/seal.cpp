#include "engine/media/seal.h"

#include <fmt/format.h>
#include <l1face/error.h>

#include <climits>
#include <fstream>
#include <sstream>

#include "engine/core/sha256.h"

namespace l1face {
namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace {

constexpr int kSealBytes = 72;
constexpr size_t kHashDigits = 32;
/// The seal poses as padding, with one of these headers. Photos may simply go on after their end.
constexpr std::string_view kMp4FreeBox =
    "\0\0\0\x48"
    "free"sv;
constexpr std::string_view kMatroskaVoid = "\xEC\x02\0\0\0\0\0\x40"sv;
constexpr size_t kTextBytes = kSealBytes - kMp4FreeBox.size();
constexpr std::string_view kNoSource = "-";

struct SealText {
  std::string maker, kind, source, hash;
};

SealText text_at_end_of(const fs::path& file) {
  std::string bytes(kTextBytes, ' ');
  std::ifstream(file, std::ios::binary).seekg(-std::ssize(bytes), std::ios::end).read(bytes.data(), kTextBytes);
  SealText text;
  std::istringstream(bytes) >> text.maker >> text.kind >> text.source >> text.hash;
  return text;
}

/// If it is a Matroska file, whose one segment states its length, this lengthens that by a seal.
bool make_room_in_matroska(std::fstream& file) {
  constexpr std::string_view kSegmentWithLongLength = "\x18\x53\x80\x67\x01";
  constexpr size_t kLengthBytes = 7;
  std::string start(kSealBytes, '\0');
  file.read(start.data(), std::ssize(start));
  const size_t at = start.find(kSegmentWithLongLength);
  const size_t end = at + kSegmentWithLongLength.size() + kLengthBytes;
  if (!start.starts_with("\x1A\x45\xDF\xA3") || at == std::string::npos || end > start.size()) return false;
  for (size_t digit = end, carry = kSealBytes; carry > 0; carry >>= CHAR_BIT) {
    carry += static_cast<uint8_t>(start[--digit]);
    start[digit] = static_cast<char>(carry);
  }
  return !file.seekp(0).write(start.data(), std::ssize(start)).flush().fail();
}

}  // namespace

void commit_sealed(AtomicFile& file, const Seal& seal) {
  const fs::path& draft = file.temporary_path();
  if (std::error_code ignored; fs::is_regular_file(draft, ignored)) {
    std::fstream out(draft, std::ios::in | std::ios::out | std::ios::binary);
    const std::string_view header = make_room_in_matroska(out) ? kMatroskaVoid : kMp4FreeBox;
    const std::string text = fmt::format("l1face {} {:.{}} {:.{}}", seal.hides_faces ? "hiding" : "sharp",
                                         seal.source.empty() ? kNoSource : seal.source, Seal::kSourceDigits,
                                         sha256_of_file(draft), kHashDigits);
    out.seekp(0, std::ios::end) << header << fmt::format("{:{}}", text, kTextBytes);
    if (!out.flush()) throw system_error(file.target(), "cannot write");
  }
  file.commit();
}

std::optional<Seal> seal_of(const fs::path& file) {
  const SealText text = text_at_end_of(file);
  if (text.maker != "l1face" || text.hash.size() != kHashDigits) return std::nullopt;
  return Seal{text.kind != "sharp", text.source == kNoSource ? "" : text.source};
}

bool is_unedited(const fs::path& file) {
  return sha256_of_file(file, kSealBytes).starts_with(text_at_end_of(file).hash);
}

}  // namespace l1face
