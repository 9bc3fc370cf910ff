#include <l1face/preview.h>

#include <algorithm>
#include <cmath>

#include "engine/media/exif.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/scaler.h"
#include "engine/media/video/browser_type.h"
#include "engine/media/video/clip.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Blocks do not show at this, and a higher one doubles the bytes.
constexpr int kPreviewQuality = 85;

/// Browsers differ in whether they turn a photo as its EXIF says, unless it is a JPEG.
std::string browser_type_of_photo(const fs::path& file) {
  const PhotoFormat format = photo_format_of(file);
  if (format == PhotoFormat::jpeg) return "image/jpeg";
  if (Exif::of_photo(file).orientation() > 1) return {};
  if (format == PhotoFormat::png) return "image/png";
  if (format == PhotoFormat::webp) return "image/webp";
  return format == PhotoFormat::bmp ? "image/bmp" : "";
}

void require_side(int side) {
  if (side < 1) throw Error(Errc::invalid_argument, "a preview's side must be at least 1 pixel");
}

}  // namespace

MediaInfo describe_media(const fs::path& file) {
  if (media_kind(file) == MediaKind::photo) {
    const auto [width, height] = photo_size(file);
    return {width, height, browser_type_of_photo(file)};
  }
  VideoReader video(file);
  const ImageView first = frame_at(video, file, 0).image;
  const Demuxer demuxer(file);
  return {first.width, first.height, browser_type(demuxer), clip_type(demuxer)};
}

std::string preview_picture(const ImageView& picture, int side) {
  require_usable(picture);
  require_side(side);
  const double scale = std::min(1.0, static_cast<double>(side) / std::max(picture.width, picture.height));
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  Resizer resizer(PixelFormat::bgr, scaled(picture.width), scaled(picture.height));
  return encode_jpeg(resizer.resize(picture), kPreviewQuality);
}

std::string preview_picture(const fs::path& file, int side, double time) {
  require_side(side);
  if (media_kind(file) == MediaKind::photo) return preview_picture(read_photo_to_show(file, side).view(), side);
  VideoReader video(file, shown_between(file, time, time));
  return preview_picture(frame_at(video, file, time).image, side);
}

std::string preview_clip(const fs::path& file, double from, double to) {
  if (media_kind(file) == MediaKind::photo) throw Error(Errc::invalid_argument, file, "is a photo, not a video");
  return make_clip(file, from, to);
}

}  // namespace l1face
