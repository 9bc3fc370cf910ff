// The pictures of a TIFF or HEIF with several, or of an animated WebP, which FFmpeg cannot read. One thread uses a
// Pages.
#pragma once

#include <l1face/image.h>

#include <filesystem>
#include <memory>

namespace l1face {

class Pages {
 public:
  virtual ~Pages() = default;

  virtual size_t count() const = 0;
  /// The size that holds any of them, upright.
  virtual std::pair<int, int> size() const = 0;
  /// For how long each shows.
  virtual double seconds() const = 0;
  /// Upright. It is valid until the next call. Throws if it is damaged.
  virtual ImageView read(size_t page) = 0;
};

/// Null unless the file is such a one.
std::unique_ptr<Pages> open_pages(const std::filesystem::path& file);
/// These are null for a single picture.
std::unique_ptr<Pages> open_heif_pictures(const std::filesystem::path& file);
std::unique_ptr<Pages> open_tiff_pages(const std::filesystem::path& file);
std::unique_ptr<Pages> open_webp_frames(const std::filesystem::path& file);

}  // namespace l1face
