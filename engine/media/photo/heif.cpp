#include <libheif/heif.h>

#include <algorithm>

#include "engine/core/files.h"
#include "engine/media/photo/heif_boxes.h"
#include "engine/media/photo/pages.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

using namespace std::string_view_literals;

void check_heif(const heif_error& result) {
  constexpr int kNoPlugIn = 11;  // heif_error_Plugin_loading_error, which Debian 12's header lacks.
  if (result.subcode == heif_suberror_Unsupported_codec || static_cast<int>(result.code) == kNoPlugIn) {
    throw Error(
        Errc::unsupported,
        "libheif has no decoder for it; install libheif-plugin-libde265 for HEIC, or libheif-plugin-dav1d for AVIF");
  }
  if (result.code == heif_error_Unsupported_feature)
    throw Error(Errc::unsupported, std::string("libheif cannot read this kind of photo (") + result.message + ")");
  if (result.code != heif_error_Ok) throw damaged_photo("HEIF", result.message);
}

auto primary_image(heif_context& file) {
  heif_image_handle* primary = nullptr;
  check_heif(heif_context_get_primary_image_handle(&file, &primary));
  return owned(primary, heif_image_handle_release);
}

auto open_heif(std::string_view bytes) {
  auto file = owned(heif_context_alloc(), heif_context_free);
  if (heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr).code == heif_error_Ok)
    return file;
  const std::string simpler = with_simple_references(bytes);
  file.reset(heif_context_alloc());
  check_heif(heif_context_read_from_memory(file.get(), simpler.data(), simpler.size(), nullptr));
  return file;
}

/// The first item of this type that holds `mark`.
std::string metadata_of(const heif_image_handle* image, const char* type, std::string_view mark = {}) {
  std::vector<heif_item_id> items(heif_image_handle_get_number_of_metadata_blocks(image, type));
  heif_image_handle_get_list_of_metadata_block_IDs(image, type, items.data(), static_cast<int>(items.size()));
  for (const heif_item_id item : items) {
    std::string bytes(heif_image_handle_get_metadata_size(image, item), '\0');
    const bool is_read = heif_image_handle_get_metadata(image, item, bytes.data()).code == heif_error_Ok;
    if (is_read && bytes.find(mark) != std::string::npos) return bytes;
  }
  return {};
}

std::string exif_of(const heif_image_handle* image) {
  const std::string exif = metadata_of(image, "Exif");
  return exif.substr(std::min({exif.find("II*\0"sv), exif.find("MM\0*"sv), exif.size()}));
}

/// Reads no more of the file than it must.
std::string read_from_primary(const std::filesystem::path& path, std::string (*read)(const heif_image_handle*)) {
  const auto file = owned(heif_context_alloc(), heif_context_free);
  if (heif_context_read_from_file(file.get(), path.c_str(), nullptr).code == heif_error_Ok)
    return read(primary_image(*file).get());
  const std::string bytes = read_file(path, kMaxPhotoBytes);
  return read(primary_image(*open_heif(bytes)).get());
}

PhotoColour heif_colour(std::string_view bytes, const heif_image_handle* image) {
  PhotoColour colour = heif_colour_codes(bytes);
  colour.profile.resize(heif_image_handle_get_raw_color_profile_size(image));
  if (!colour.profile.empty()) heif_image_handle_get_raw_color_profile(image, colour.profile.data());
  return colour;
}

bool has_box(std::string_view bytes, std::initializer_list<std::string_view> headers) {
  return std::ranges::any_of(headers,
                             [&](std::string_view header) { return bytes.find(header) != std::string_view::npos; });
}

/// A HEIF file's own turns and mirrors, which libheif applies, overrule EXIF. Converters often write EXIF alone.
Orientation heif_orientation(std::string_view bytes, const heif_image_handle* image) {
  return has_box(bytes, {"\0\0\0\x09irot"sv, "\0\0\0\x09imir"sv}) ? Orientation{}
                                                                  : Orientation::from_exif(exif_of(image));
}

std::pair<int, int> upright_size(std::string_view bytes, const heif_image_handle* image) {
  const int width = heif_image_handle_get_width(image), height = heif_image_handle_get_height(image);
  return heif_orientation(bytes, image).transpose ? std::pair(height, width) : std::pair(width, height);
}

Image pixels_of(const heif_image_handle* picture) {
  require_usable_size(heif_image_handle_get_width(picture), heif_image_handle_get_height(picture));

  const auto options = owned(heif_decoding_options_alloc(), heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* decoded = nullptr;
  check_heif(heif_decode_image(picture, &decoded, heif_colorspace_RGB, heif_chroma_interleaved_RGB, options.get()));
  const auto image = owned(decoded, heif_image_release);

  Image pixels(PixelFormat::bgr, heif_image_get_width(decoded, heif_channel_interleaved),
               heif_image_get_height(decoded, heif_channel_interleaved));
  int stride = 0;
  const uint8_t* rgb = heif_image_get_plane_readonly(decoded, heif_channel_interleaved, &stride);
  for (int y = 0; y < pixels.height(); ++y, rgb += stride) {
    uint8_t* bgr = pixels.row(y);
    for (int x = 0; x < 3 * pixels.width(); x += 3) std::reverse_copy(rgb + x, rgb + x + 3, bgr + x);
  }
  return pixels;
}

class HeifPictures final : public Pages {
 public:
  explicit HeifPictures(std::string bytes)
      : bytes_(std::move(bytes)),
        file_(open_heif(bytes_)),
        ids_(heif_context_get_number_of_top_level_images(file_.get())) {
    heif_context_get_list_of_top_level_image_IDs(file_.get(), ids_.data(), static_cast<int>(ids_.size()));
    for (size_t page = 0; page < ids_.size(); ++page) {
      const auto [width, height] = upright_size(bytes_, picture(page).get());
      size_ = {std::max(size_.first, width), std::max(size_.second, height)};
    }
  }

  size_t count() const override { return ids_.size(); }
  std::pair<int, int> size() const override { return size_; }
  double seconds() const override { return 1; }

  ImageView read(size_t page) override {
    const auto handle = picture(page);
    turn_upright(pixels_of(handle.get()).view(), heif_orientation(bytes_, handle.get()), upright_);
    return upright_.view();
  }

 private:
  std::shared_ptr<heif_image_handle> picture(size_t page) const {
    heif_image_handle* handle = nullptr;
    check_heif(heif_context_get_image_handle(file_.get(), ids_.at(page), &handle));
    return {handle, heif_image_handle_release};
  }

  std::string bytes_;
  std::shared_ptr<heif_context> file_;
  std::vector<heif_item_id> ids_;
  std::pair<int, int> size_{1, 1};
  Image upright_;
};

}  // namespace

std::string exif_in_heif(const std::filesystem::path& path) { return read_from_primary(path, exif_of); }

std::string xmp_in_heif(const std::filesystem::path& path) {
  return read_from_primary(path, [](const heif_image_handle* image) { return metadata_of(image, "mime", "rdf:RDF"); });
}

Orientation heif_turn(std::string_view bytes) {
  const Orientation own = heif_own_turn(bytes);
  return own.upright() ? heif_orientation(bytes, primary_image(*open_heif(bytes)).get()) : own;
}

std::pair<int, int> heif_size(std::string_view bytes) {
  const auto file = open_heif(bytes);
  return upright_size(bytes, primary_image(*file).get());
}

StoredPhoto decode_heif(std::string_view bytes) {
  const auto file = open_heif(bytes);
  const auto primary = primary_image(*file);
  return {pixels_of(primary.get()), heif_orientation(bytes, primary.get()), {}, heif_colour(bytes, primary.get())};
}

std::unique_ptr<Pages> open_heif_pictures(const std::filesystem::path& file) {
  const auto header = owned(heif_context_alloc(), heif_context_free);
  if (heif_context_read_from_file(header.get(), file.c_str(), nullptr).code != heif_error_Ok ||
      heif_context_get_number_of_top_level_images(header.get()) < 2)
    return nullptr;
  std::string bytes = read_file(file, kMaxPhotoBytes);
  // A stereo pair, or a version for HDR screens, shows the primary picture's scene again.
  if (has_box(bytes, {"ster\0\0\0\0"sv, "altr\0\0\0\0"sv})) return nullptr;
  return about_file(file, [&] { return std::make_unique<HeifPictures>(std::move(bytes)); });
}

}  // namespace l1face
