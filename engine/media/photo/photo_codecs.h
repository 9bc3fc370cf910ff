// A file for each photo format, on that format's own library. None prints, and each checks the size before it
// allocates. Errors hold the cause alone.
#pragma once

#include <l1face/error.h>
#include <l1face/image.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "engine/media/orientation.h"
#include "engine/media/photo/colour.h"

namespace l1face {

inline constexpr uintmax_t kMaxPhotoBytes = 2'000'000'000;
inline constexpr const char* kRawRefusal = "is a camera's raw file, which cannot be read; export it as a JPEG";

struct StoredPhoto {
  Image pixels;  ///< BGR, unless a JpegChoice allows more.
  Orientation orientation;
  std::string damage;  ///< If only part could be read, says where it stopped.
  PhotoColour colour{};
};

/// What a caller lets the JPEG decoder leave out.
struct JpegChoice {
  int reduction = 1;  ///< 1, 2, 4 or 8. Sides are rounded up.
  bool allows_i420 = false;
};
/// Takes the photo's upright size.
using JpegChooser = std::function<JpegChoice(int width, int height)>;

StoredPhoto decode_jpeg(std::string_view bytes, const JpegChooser& choose = {});
StoredPhoto decode_png(std::string_view bytes);
StoredPhoto decode_heif(std::string_view bytes);
StoredPhoto decode_webp(std::string_view bytes);
StoredPhoto decode_tiff(std::string_view bytes);
/// BMP and PNM.
StoredPhoto decode_bitmap(std::string_view bytes);
/// Whatever else FFmpeg takes for a still, or for a GIF.
bool is_other_still(std::string_view start);
StoredPhoto decode_other_still(std::string_view bytes);

/// These decode no pixels. The turn includes what libheif applies itself, and the size is the upright photo's.
std::string exif_in_heif(const std::filesystem::path& path);
std::string xmp_in_heif(const std::filesystem::path& path);
std::string xmp_in_webp(const std::filesystem::path& path);
Orientation heif_turn(std::string_view bytes);
std::pair<int, int> heif_size(std::string_view bytes);

inline Error damaged_photo(const std::string& format, std::string_view detail) {
  const std::string line(detail.substr(0, detail.find('\n')));
  return {Errc::bad_format, "the " + format + " photo is damaged or cut short (" + line + ")"};
}

/// For a decoder that has failed, and has left the rows that it did not reach at zero: notes where that was, or
/// throws if it was at the top.
void keep_what_was_read(StoredPhoto& photo, const std::string& format, std::string_view detail);

template <class T, class Release>
auto owned(T* resource, Release release) {
  return std::unique_ptr<T, Release>(resource, release);
}

}  // namespace l1face
