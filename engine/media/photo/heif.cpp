#include <libheif/heif.h>

#include <algorithm>

#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

using namespace std::string_view_literals;

void check_heif(const heif_error& result) {
  if (result.code != heif_error_Ok) throw damaged_photo("HEIF", result.message);
}

auto primary_image(heif_context& file) {
  heif_image_handle* primary = nullptr;
  check_heif(heif_context_get_primary_image_handle(&file, &primary));
  return owned(primary, heif_image_handle_release);
}

auto open_heif(std::string_view bytes) {
  auto file = owned(heif_context_alloc(), heif_context_free);
  check_heif(heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr));
  return file;
}

std::string exif_of(const heif_image_handle* image) {
  heif_item_id block = 0;
  if (heif_image_handle_get_list_of_metadata_block_IDs(image, "Exif", &block, 1) == 0) return {};
  std::string exif(heif_image_handle_get_metadata_size(image, block), '\0');
  if (heif_image_handle_get_metadata(image, block, exif.data()).code != heif_error_Ok) return {};
  return exif.substr(std::min({exif.find("II*\0"sv), exif.find("MM\0*"sv), exif.size()}));
}

/// A HEIF file's own turns and mirrors, which libheif applies, overrule EXIF. Converters often write EXIF alone.
Orientation heif_orientation(std::string_view bytes, const heif_image_handle* image) {
  for (const std::string_view box : {"\0\0\0\x09irot"sv, "\0\0\0\x09imir"sv}) {
    if (bytes.find(box) != std::string_view::npos) return {};
  }
  return Orientation::from_exif(exif_of(image));
}

}  // namespace

std::string exif_in_heif(const std::filesystem::path& path) {
  const auto file = owned(heif_context_alloc(), heif_context_free);
  check_heif(heif_context_read_from_file(file.get(), path.c_str(), nullptr));
  return exif_of(primary_image(*file).get());
}

std::pair<int, int> heif_size(std::string_view bytes) {
  const auto file = open_heif(bytes);
  const auto image = primary_image(*file);
  const int width = heif_image_handle_get_width(image.get()), height = heif_image_handle_get_height(image.get());
  return heif_orientation(bytes, image.get()).transpose ? std::pair(height, width) : std::pair(width, height);
}

StoredPhoto decode_heif(std::string_view bytes) {
  const auto file = open_heif(bytes);
  const auto handle = primary_image(*file);
  const heif_image_handle* primary = handle.get();
  require_usable_size(heif_image_handle_get_width(primary), heif_image_handle_get_height(primary));

  const auto options = owned(heif_decoding_options_alloc(), heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* decoded = nullptr;
  check_heif(heif_decode_image(primary, &decoded, heif_colorspace_RGB, heif_chroma_interleaved_RGB, options.get()));
  const auto image = owned(decoded, heif_image_release);

  Image pixels(PixelFormat::bgr, heif_image_get_width(decoded, heif_channel_interleaved),
               heif_image_get_height(decoded, heif_channel_interleaved));
  int stride = 0;
  const uint8_t* rgb = heif_image_get_plane_readonly(decoded, heif_channel_interleaved, &stride);
  for (int y = 0; y < pixels.height(); ++y, rgb += stride) {
    uint8_t* bgr = pixels.row(y);
    for (int x = 0; x < 3 * pixels.width(); x += 3) std::reverse_copy(rgb + x, rgb + x + 3, bgr + x);
  }
  return {std::move(pixels), heif_orientation(bytes, primary)};
}

}  // namespace l1face
