// EXIF, which is a TIFF structure: where a photo's file keeps it, and the tags that we need.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace l1face {

/// Whatever is missing or damaged reads as 0 or empty.
class Exif {
 public:
  /// Gives `count` bytes from `at` on, or as many as there are.
  using Bytes = std::function<std::string(uint64_t at, size_t count)>;

  /// A copy of a block, with or without its "Exif" prefix.
  explicit Exif(std::string_view block = {});
  /// Reads no more of the photo than it must.
  static Exif of_photo(const std::filesystem::path& file);

  uint32_t orientation() const;
  /// As "2024:12:31 23:59:59", by the camera's clock.
  std::string time_taken() const;
  /// The same for when it became a file, which for a scanned print is long after.
  std::string time_digitised() const;

 private:
  std::string time(uint32_t tag) const;
  uint32_t number(uint64_t at, size_t size) const;
  /// Where the four bytes lie that hold the tag's value, or point to it. 0 if the directory lacks the tag.
  uint64_t find(uint64_t directory, uint32_t tag) const;

  Bytes bytes_;
};

}  // namespace l1face
