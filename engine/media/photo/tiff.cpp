#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <opencv2/core.hpp>

#include "engine/media/photo/pages.h"
#include "engine/media/photo/photo_codecs.h"

namespace l1face {
namespace {

/// A strip of the largest photo, at 16 bits for each of four channels.
constexpr tmsize_t kMaxAllocation = 8 * kMaxPixels;

/// More are no document, but a stack from a microscope.
constexpr size_t kMostPages = 10'000;

struct TiffSource {
  std::string_view bytes;
  toff_t position = 0;
  char complaint[200] = "";

  static TiffSource& of(thandle_t handle) { return *static_cast<TiffSource*>(handle); }

  static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
    TiffSource& self = of(handle);
    const size_t copied = self.bytes.copy(static_cast<char*>(into), count, std::min(self.position, self.bytes.size()));
    self.position += copied;
    return static_cast<tmsize_t>(copied);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    TiffSource& self = of(handle);
    return self.position = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position : self.bytes.size());
  }

  static int complain(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
    TiffSource& self = of(handle);
    if (self.complaint[0] == '\0') std::vsnprintf(self.complaint, sizeof self.complaint, format, arguments);
    return 1;
  }

  /// Reads `bytes`, unless it is given a file.
  TIFF* open(const char* file = nullptr) {
    const auto options = owned(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxAllocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), complain, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    if (file != nullptr) return TIFFOpenExt(file, "rm", options.get());
    return TIFFClientOpenExt(
        "photo", "rm", this, read, read, seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return of(handle).bytes.size(); }, nullptr, nullptr, options.get());
  }
};

template <class T>
T field_of(TIFF* tiff, uint32_t tag, T otherwise = 0) {
  TIFFGetField(tiff, tag, &otherwise);
  return otherwise;
}

/// All samples of a picture that libtiff cannot turn into colours, as it has them: one matrix for each channel.
std::vector<cv::Mat> read_samples(TIFF* tiff, int width, int height, int depth, const TiffSource& source) {
  const int channels = field_of<uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  const bool is_planar = field_of<uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
             is_tiled = TIFFIsTiled(tiff) != 0;
  const uint32_t across = is_tiled ? field_of<uint32_t>(tiff, TIFFTAG_TILEWIDTH) : width;
  const uint32_t down = is_tiled ? field_of<uint32_t>(tiff, TIFFTAG_TILELENGTH)
                                 : std::min<uint32_t>(field_of<uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP, height), height);
  require_usable_size(across, down);
  cv::Mat block(static_cast<int>(down), static_cast<int>(across), CV_MAKETYPE(depth, is_planar ? 1 : channels));
  const auto bytes = static_cast<tmsize_t>(block.total() * block.elemSize());
  std::vector<cv::Mat> planes;
  for (int plane = 0; plane < (is_planar ? channels : 1); ++plane) {
    const cv::Mat whole = planes.emplace_back(height, width, block.type());
    for (int top = 0; top < height; top += block.rows) {
      for (int left = 0; left < width; left += block.cols) {
        const tmsize_t read =
            is_tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block.data, bytes)
                     : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data, bytes);
        if (read < 0) throw damaged_photo("TIFF", source.complaint);
        const cv::Rect part = cv::Rect(left, top, block.cols, block.rows) & cv::Rect(0, 0, width, height);
        block(part - part.tl()).copyTo(whole(part));
      }
    }
  }
  if (!is_planar) cv::split(cv::Mat(planes.front()), planes);
  return planes;
}

/// Floats, and CMYK of 16 bits. Empty for any other kind.
std::optional<Image> read_deep_pixels(TIFF* tiff, int width, int height, const TiffSource& source) {
  constexpr int kMostChannels = 5;
  const int bits = field_of<uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE),
            channels = field_of<uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  const int model = field_of<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC);
  const bool is_float = field_of<uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  const int inks = model == PHOTOMETRIC_SEPARATED    ? 4
                   : model == PHOTOMETRIC_RGB        ? 3
                   : model == PHOTOMETRIC_MINISBLACK ? 1
                                                     : 0;
  const int depth = bits == 16               ? (is_float ? CV_16F : CV_16U)
                    : is_float && bits == 32 ? CV_32F
                    : is_float && bits == 64 ? CV_64F
                                             : -1;
  if (inks == 0 || depth < 0 || channels < inks || channels > kMostChannels) return std::nullopt;
  std::vector<cv::Mat> planes = read_samples(tiff, width, height, depth, source);
  planes.resize(inks);
  for (cv::Mat& plane : planes) plane.convertTo(plane, CV_8U, is_float ? 255 : 1.0 / 257);
  for (int ink = 0; ink < 3 && inks == 4; ++ink) planes[ink] = (255 - planes[ink]).mul(255 - planes[3], 1.0 / 255);
  Image pixels(PixelFormat::bgr, width, height);
  cv::Mat bgr(height, width, CV_8UC3, pixels.row(0));
  cv::merge(std::vector{planes[2 % inks], planes[1 % inks], planes[0]}, bgr);
  return pixels;
}

StoredPhoto decode_page(TIFF* tiff, const TiffSource& source) {
  if (uint8_t* version = nullptr; TIFFGetField(tiff, TIFFTAG_DNGVERSION, &version) != 0)
    throw Error(Errc::unsupported, kRawRefusal);
  const auto orientation = field_of<uint16_t>(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  require_usable_size(field_of<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH), field_of<uint32_t>(tiff, TIFFTAG_IMAGELENGTH));
  const auto width = field_of<int32_t>(tiff, TIFFTAG_IMAGEWIDTH), height = field_of<int32_t>(tiff, TIFFTAG_IMAGELENGTH);
  char reason[1024] = "";
  if (TIFFRGBAImageOK(tiff, reason) == 0 || field_of<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_SEPARATED) {
    if (std::optional<Image> pixels = read_deep_pixels(tiff, width, height, source))
      return {std::move(*pixels), Orientation::from_tag(orientation)};
    if (reason[0] != '\0') throw Error(Errc::unsupported, fmt::format("this kind of TIFF cannot be read ({})", reason));
  }

  // Asking for the file's own orientation gives the rows as they are stored. libtiff would mirror, but not turn.
  std::vector<uint32_t> raster(static_cast<size_t>(width) * height);
  const bool is_whole = TIFFReadRGBAImageOriented(tiff, width, height, raster.data(), orientation, 1) != 0;
  StoredPhoto photo{Image(PixelFormat::bgr, width, height), Orientation::from_tag(orientation)};
  uint8_t* bgr = photo.pixels.row(0);
  for (const uint32_t pixel : raster) {
    const uint32_t white = is_whole ? 255 - TIFFGetA(pixel) : 0;  // The colours come multiplied by alpha.
    for (const uint32_t value : {TIFFGetB(pixel), TIFFGetG(pixel), TIFFGetR(pixel)})
      *bgr++ = std::min(value + white, 255U);
  }
  if (!is_whole) keep_what_was_read(photo, "TIFF", source.complaint);
  return photo;
}

/// Thumbnails and masks are no pages.
class TiffPages final : public Pages {
 public:
  explicit TiffPages(const std::filesystem::path& file) : tiff_(source_.open(file.c_str()), TIFFClose) {
    for (bool more = tiff_ != nullptr; more && places_.size() < kMostPages;
         more = TIFFReadDirectory(tiff_.get()) != 0) {
      TIFF* const page = tiff_.get();
      if ((field_of<uint32_t>(page, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
      places_.push_back(TIFFCurrentDirOffset(page));
      int width = field_of<int32_t>(page, TIFFTAG_IMAGEWIDTH), height = field_of<int32_t>(page, TIFFTAG_IMAGELENGTH);
      if (Orientation::from_tag(field_of<uint16_t>(page, TIFFTAG_ORIENTATION)).transpose) std::swap(width, height);
      size_ = {std::max(size_.first, width), std::max(size_.second, height)};
    }
  }

  size_t count() const override { return places_.size(); }
  std::pair<int, int> size() const override { return size_; }
  double seconds() const override { return 1; }

  ImageView read(size_t page) override {
    if (TIFFSetSubDirectory(tiff_.get(), places_.at(page)) == 0) throw damaged_photo("TIFF", source_.complaint);
    const StoredPhoto stored = decode_page(tiff_.get(), source_);
    if (!stored.damage.empty()) throw Error(Errc::bad_format, stored.damage);
    turn_upright(stored.pixels.view(), stored.orientation, upright_);
    return upright_.view();
  }

 private:
  TiffSource source_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
  std::vector<uint64_t> places_;
  std::pair<int, int> size_{1, 1};
  Image upright_;
};

}  // namespace

StoredPhoto decode_tiff(std::string_view bytes) {
  TiffSource source{bytes};
  const auto tiff = owned(source.open(), TIFFClose);
  if (!tiff) throw damaged_photo("TIFF", source.complaint);
  StoredPhoto photo = decode_page(tiff.get(), source);
  uint32_t size = 0;
  if (const char* profile = nullptr; TIFFGetField(tiff.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0)
    photo.colour.profile.assign(profile, size);
  return photo;
}

std::unique_ptr<Pages> open_tiff_pages(const std::filesystem::path& file) {
  auto pages = std::make_unique<TiffPages>(file);
  return pages->count() > 1 ? std::move(pages) : nullptr;
}

}  // namespace l1face
