#include "samples/cli/screenshot.h"

#include <png.h>

#include "engine/core/files.h"
#include "engine/io/photo.h"

namespace l1face::cli {

void write_screenshot(const std::filesystem::path& file, const Image& picture) {
  if (file.extension() == ".jpg" || file.extension() == ".jpeg")
    return write_file(file, encode_jpeg(picture.view(), 90));
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(picture.width()),
                .height = static_cast<png_uint_32>(picture.height()),
                .format = PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};  // The window waits meanwhile.
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, picture.view().planes[0].data, 0, nullptr) == 0)
    throw file_error(Errc::io, file, png.message);
  write_file(file, {bytes.data(), size});
}

}  // namespace l1face::cli
