#include "engine/io/photo.h"

#include <opencv2/imgcodecs.hpp>

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo_codecs.h"
#include "engine/io/scaler.h"

namespace l1face {
namespace {

constexpr uintmax_t kMaxPhotoBytes = 2'000'000'000;
constexpr std::string_view kNotAPhoto = "not a photo (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or PNM)";

/// The EXIF block of a WebP file, which OpenCV ignores.
std::string_view webp_exif(std::string_view webp) {
  constexpr size_t kFileHeaderBytes = 12;
  constexpr size_t kChunkHeaderBytes = 8;
  for (size_t at = kFileHeaderBytes; at + kChunkHeaderBytes <= webp.size();) {
    size_t length = 0;
    for (size_t i = 0; i < 4; ++i) length |= size_t{static_cast<uint8_t>(webp[at + 4 + i])} << (8 * i);
    if (webp.substr(at, 4) == "EXIF") return webp.substr(at + kChunkHeaderBytes, length);
    at += kChunkHeaderBytes + length + length % 2;
  }
  return {};
}

Image decode_with_opencv(std::string_view bytes) {
  cv::Mat pixels;
  try {
    const cv::_InputArray buffer(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
    pixels = cv::imdecode(buffer, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  } catch (const cv::Exception& error) {
    throw Error(Errc::bad_format, "the photo is damaged or too large (" + error.err + ")");
  }
  if (pixels.empty()) throw Error(Errc::bad_format, "the photo is damaged or cut short");
  check_photo_size(pixels.cols, pixels.rows);
  return Image(ImageView::packed(PixelFormat::bgr, pixels.data, pixels.cols, pixels.rows,
                                 static_cast<std::ptrdiff_t>(pixels.step)));
}

StoredPhoto decode_as_stored(std::string_view bytes) {
  switch (photo_format(bytes)) {
    case PhotoFormat::none:
      throw Error(Errc::bad_format, std::string(kNotAPhoto));
    case PhotoFormat::jpeg:
      return decode_jpeg(bytes);
    case PhotoFormat::png:
      return decode_png(bytes);
    case PhotoFormat::heif:
      return decode_heif(bytes);
    case PhotoFormat::webp:
      return {decode_with_opencv(bytes), Orientation::from_exif(webp_exif(bytes))};
    default:
      return {decode_with_opencv(bytes)};  // Its TIFF decoder always turns the picture upright.
  }
}

Image decode_upright(std::string_view bytes, std::string* damage) {
  StoredPhoto stored = decode_as_stored(bytes);
  if (!stored.damage.empty()) {
    if (damage == nullptr) throw Error(Errc::bad_format, stored.damage);
    *damage = stored.damage;
  }
  if (stored.orientation.upright()) return std::move(stored.pixels);
  Image upright;
  turn_upright(stored.pixels.view(), stored.orientation, upright);
  return upright;
}

}  // namespace

Image decode_photo(std::string_view bytes) { return decode_upright(bytes, nullptr); }

Image read_photo(const std::filesystem::path& file, const WarningSink& damaged) {
  const MediaKind kind = media_kind(file);
  if (kind == MediaKind::video) throw file_error(Errc::bad_format, file, "is a video or a sound file, not a photo");
  if (kind == MediaKind::other) throw file_error(Errc::bad_format, file, kNotAPhoto);
  const std::string bytes = read_file(file, kMaxPhotoBytes);
  Image photo;
  std::string damage;
  try {
    photo = decode_upright(bytes, damaged ? &damage : nullptr);
  } catch (const Error& error) {
    throw file_error(error.code(), file, error.what());
  }
  if (!damage.empty()) damaged(file.string() + ": " + damage);
  return photo;
}

std::string encode_jpeg(const ImageView& image, int quality) {
  Image bgr = convert_image(image, PixelFormat::bgr);
  std::vector<uint8_t> bytes;
  if (!cv::imencode(".jpg", cv::Mat(bgr.height(), bgr.width(), CV_8UC3, bgr.row(0)), bytes,
                    {cv::IMWRITE_JPEG_QUALITY, quality})) {
    throw Error(Errc::invalid_argument, "the picture cannot be stored as a JPEG");
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace l1face
