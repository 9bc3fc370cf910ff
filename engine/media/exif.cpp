#include "engine/media/exif.h"

#include <algorithm>
#include <fstream>
#include <memory>

#include "engine/media/media_kind.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

constexpr std::string_view kExifPrefix{"Exif\0\0", 6};
/// A JPEG allows no more, and the tags come before the thumbnail in any format.
constexpr size_t kMaxExifBytes = 1 << 16;

uint32_t as_number(std::string bytes, bool big_endian) {
  if (!big_endian) std::ranges::reverse(bytes);
  uint32_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

Exif::Bytes bytes_in(const std::filesystem::path& file) {
  return [in = std::make_shared<std::ifstream>(file, std::ios::binary)](uint64_t at, size_t count) {
    std::string bytes(count, '\0');
    in->clear();
    in->seekg(static_cast<std::streamoff>(at)).read(bytes.data(), static_cast<std::streamsize>(count));
    bytes.resize(in->gcount());
    return bytes;
  };
}

std::string exif_in_jpeg(const Exif::Bytes& file) {
  for (uint64_t at = 2;;) {
    const std::string head = file(at, 4 + kExifPrefix.size());
    if (head.size() < 4 || head[0] != '\xFF' || head[1] == '\xDA') return {};  // The pixels have begun.
    const uint32_t length = as_number(head.substr(2, 2), true);
    if (head[1] == '\xE1' && head.ends_with(kExifPrefix)) return file(at + 4, length);
    at += 2 + length;
  }
}

std::string exif_in_png(const Exif::Bytes& file) {
  for (uint64_t at = 8;;) {
    const std::string head = file(at, 8);
    if (head.size() < 8) return {};
    const size_t length = as_number(head.substr(0, 4), true);
    if (head.ends_with("eXIf")) return file(at + 8, std::min(length, kMaxExifBytes));
    at += 12 + length;  // With its checksum.
  }
}

std::string exif_in_webp(const Exif::Bytes& file) {
  for (uint64_t at = 12;;) {
    const std::string head = file(at, 8);
    if (head.size() < 8) return {};
    const size_t length = as_number(head.substr(4), false);
    if (head.starts_with("EXIF")) return file(at + 8, std::min(length, kMaxExifBytes));
    at += 8 + length + length % 2;
  }
}

}  // namespace

Exif::Exif(std::string_view block) {
  if (block.starts_with(kExifPrefix)) block.remove_prefix(kExifPrefix.size());
  bytes_ = [copy = std::string(block)](uint64_t at, size_t count) {
    return at < copy.size() ? copy.substr(at, count) : std::string();
  };
}

Exif Exif::of_photo(const std::filesystem::path& file) {
  const Bytes bytes = bytes_in(file);
  const PhotoFormat format = photo_format_of(file);
  if (format == PhotoFormat::jpeg) return Exif(exif_in_jpeg(bytes));
  if (format == PhotoFormat::png) return Exif(exif_in_png(bytes));
  if (format == PhotoFormat::webp) return Exif(exif_in_webp(bytes));
  if (format == PhotoFormat::heif) return Exif(exif_in_heif(file));
  Exif exif;
  if (format == PhotoFormat::tiff) exif.bytes_ = bytes;
  return exif;
}

uint32_t Exif::orientation() const {
  constexpr uint32_t kOrientation = 0x0112;
  const uint64_t value = find(number(4, 4), kOrientation);
  return value == 0 ? 0 : number(value, 2);
}

std::string Exif::time_taken() const {
  constexpr uint32_t kDateTimeOriginal = 0x9003;
  return time(kDateTimeOriginal);
}

std::string Exif::time_digitised() const {
  constexpr uint32_t kDateTimeDigitized = 0x9004;
  return time(kDateTimeDigitized);
}

std::string Exif::time(uint32_t tag) const {
  constexpr uint32_t kExifDirectory = 0x8769;
  constexpr size_t kLength = 19;
  const uint64_t directory = find(number(4, 4), kExifDirectory);
  const uint64_t text = directory == 0 ? 0 : find(number(directory, 4), tag);
  return text == 0 ? "" : bytes_(number(text, 4), kLength);
}

uint32_t Exif::number(uint64_t at, size_t size) const {
  const std::string bytes = bytes_(at, size);
  return bytes.size() == size ? as_number(bytes, bytes_(0, 2) == "MM") : 0;
}

uint64_t Exif::find(uint64_t directory, uint32_t tag) const {
  constexpr size_t kEntryBytes = 12;
  const bool big_endian = bytes_(0, 2) == "MM";
  const std::string entries = bytes_(directory + 2, number(directory, 2) * kEntryBytes);
  for (size_t at = 0; at < entries.size(); at += kEntryBytes) {
    if (as_number(entries.substr(at, 2), big_endian) == tag) return directory + 2 + at + 8;
  }
  return 0;
}

}  // namespace l1face
