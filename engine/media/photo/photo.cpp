#include "engine/media/photo/photo.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/core/files.h"
#include "engine/jpeg/encoder.h"
#include "engine/media/exif.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/pages.h"
#include "engine/media/photo/photo_codecs.h"
#include "engine/media/scaler.h"

namespace l1face {
namespace {

constexpr std::string_view kNotAPhoto = "not a photo (JPEG, PNG, HEIC, AVIF, WebP, TIFF, or another that FFmpeg reads)";
/// In pixels. A face of this side fills an embedder's input of 112, whose margin shows hair and background.
constexpr float kAmpleFaceSide = 100;
constexpr int kMostJpegReduction = 8;

enum class Colours { as_stored, as_shown };

void accept_damage(const Error& /*damage*/) {}

StoredPhoto decode_as_stored(std::string_view bytes, const JpegChooser& choose) {
  switch (photo_format(bytes)) {
    case PhotoFormat::none:
      throw Error(Errc::bad_format, std::string(kNotAPhoto));
    case PhotoFormat::jpeg:
      return decode_jpeg(bytes, choose);
    case PhotoFormat::png:
      return decode_png(bytes);
    case PhotoFormat::heif:
      return decode_heif(bytes);
    case PhotoFormat::webp:
      return decode_webp(bytes);
    case PhotoFormat::tiff:
      return decode_tiff(bytes);
    case PhotoFormat::other:
      return decode_other_still(bytes);
    default:
      return decode_bitmap(bytes);
  }
}

Image decode_upright(std::string_view bytes, std::string* damage, const JpegChooser& choose, Colours colours) {
  StoredPhoto stored = decode_as_stored(bytes, choose);
  if (!stored.damage.empty()) {
    if (damage == nullptr) throw Error(Errc::bad_format, stored.damage);
    *damage = stored.damage;
  }
  if (colours == Colours::as_shown) convert_to_srgb(stored.pixels, stored.colour);
  if (stored.orientation.upright()) return std::move(stored.pixels);
  Image upright;
  turn_upright(stored.pixels.view(), stored.orientation, upright);
  return upright;
}

Image read_upright(const std::filesystem::path& file, const ErrorSink& damaged, Colours colours,
                   const JpegChooser& choose = {}) {
  if (require_media(file); is_raw(file) || photo_format_of(file) == PhotoFormat::none) {
    const bool is_video = media_kind(file) == MediaKind::video;
    throw Error(Errc::bad_format, file, is_video ? "is a video or a sound file, not a photo" : kNotAPhoto);
  }
  const std::string bytes = read_file(file, kMaxPhotoBytes);
  std::string damage;
  Image photo = about_file(file, [&] { return decode_upright(bytes, damaged ? &damage : nullptr, choose, colours); });
  if (!damage.empty()) damaged({Errc::bad_format, file, damage});
  return photo;
}

}  // namespace

void keep_what_was_read(StoredPhoto& photo, const std::string& format, std::string_view detail) {
  const auto is_blank = [&](int y) {
    return std::ranges::count(std::span(photo.pixels.row(y), 3 * photo.pixels.width()), 0) == 3 * photo.pixels.width();
  };
  int rows = photo.pixels.height();
  while (rows > 0 && is_blank(rows - 1)) --rows;
  if (rows == 0) throw damaged_photo(format, detail);
  photo.damage = fmt::format("the {} photo is damaged or cut short; reading stopped at row {} of {}", format, rows,
                             photo.pixels.height());
}

std::unique_ptr<Pages> open_pages(const std::filesystem::path& file) {
  const PhotoFormat format = photo_format_of(file);
  if (format == PhotoFormat::heif) return open_heif_pictures(file);
  if (format == PhotoFormat::tiff) return open_tiff_pages(file);
  return format == PhotoFormat::webp ? open_webp_frames(file) : nullptr;
}

Image decode_photo(std::string_view bytes) { return decode_upright(bytes, nullptr, {}, Colours::as_stored); }

Image read_photo(const std::filesystem::path& file, const ErrorSink& damaged) {
  return read_upright(file, damaged, Colours::as_stored);
}

Image read_photo_in_srgb(const std::filesystem::path& file, const ErrorSink& damaged) {
  return read_upright(file, damaged, Colours::as_shown);
}

ReducedPhoto read_reduced_photo(const std::filesystem::path& file, const SmallestFace& smallest_face,
                                const ErrorSink& damaged) {
  ReducedPhoto photo;
  const auto note_size = [&](int width, int height) {
    photo.width = width;
    photo.height = height;
    photo.min_face = smallest_face(width, height);
  };
  photo.image = read_upright(file, damaged, Colours::as_stored, [&](int width, int height) {
    note_size(width, height);
    for (; photo.reduction < kMostJpegReduction && photo.min_face >= 2 * kAmpleFaceSide; photo.reduction *= 2)
      photo.min_face /= 2;
    return JpegChoice{photo.reduction, photo.min_face > 0};
  });
  photo.is_jpeg = photo.width != 0;
  if (!photo.is_jpeg) note_size(photo.image.width(), photo.image.height());
  return photo;
}

Image read_photo_to_show(const std::filesystem::path& file, int side) {
  return read_upright(file, accept_damage, Colours::as_shown, [&](int width, int height) {
    int reduction = 1;
    while (reduction < kMostJpegReduction && std::max(width, height) / (2 * reduction) >= side) reduction *= 2;
    return JpegChoice{reduction, true};
  });
}

std::pair<int, int> photo_size(const std::filesystem::path& file) {
  if (photo_format_of(file) == PhotoFormat::heif) {  // It is slow to decode, at any size.
    const std::string bytes = read_file(file, kMaxPhotoBytes);
    return about_file(file, [&] { return heif_size(bytes); });
  }
  const ReducedPhoto coarsest =
      read_reduced_photo(file, [](int /*width*/, int /*height*/) { return float{kMaxSide}; }, accept_damage);
  return {coarsest.width, coarsest.height};
}

Orientation photo_turn(const std::filesystem::path& file) {
  if (photo_format_of(file) != PhotoFormat::heif) return Orientation::from_tag(Exif::of_photo(file).orientation());
  return about_file(file, [&] { return heif_turn(read_file(file, kMaxPhotoBytes)); });
}

std::string encode_jpeg(const ImageView& image, int quality) {
  return encode_bgr_as_jpeg(convert_image(image, PixelFormat::bgr).view(), quality, Chroma::halved);
}

std::string encode_photo_for(const std::filesystem::path& file, const ImageView& image) {
  /// A second encoding at this quality does not show.
  constexpr int kQuality = 93;
  return about_file(file, [&] {
    if (!named_like(file, std::array{".jpg", ".jpeg"})) return encode_png(image);
    return encode_bgr_as_jpeg(convert_image(image, PixelFormat::bgr).view(), kQuality, Chroma::full);
  });
}

}  // namespace l1face
