#include "engine/media/video/page_film.h"

#include <fmt/format.h>
#include <l1face/error.h>

#include <algorithm>
#include <cmath>

#include "engine/media/scaler.h"

namespace l1face {
namespace {

/// A page that stays long is shown so often a second, since a face in a single frame hardly counts.
constexpr double kLeastFilmRate = 5;
/// Larger pages are reduced. It leaves an A4 page 350 dots an inch.
constexpr double kLargestFilmSide = 4096;
constexpr std::string_view kFrameMark = "FRAME\n";

class PageFilm {
 public:
  explicit PageFilm(std::unique_ptr<Pages> pages)
      : pages_(std::move(pages)),
        repeats_(std::lround(std::ceil(pages_->seconds() * kLeastFilmRate))),
        width_(side(pages_->size().first)),
        height_(side(pages_->size().second)),
        frame_bytes_(std::ssize(kFrameMark) + int64_t{width_} * height_ * 3 / 2),
        letterbox_(width_, height_, {}) {
    const AVRational rate = av_d2q(static_cast<double>(repeats_) / pages_->seconds(), 1000);
    header_ = fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A1:1 C420jpeg\n", width_, height_, rate.num, rate.den);
  }

  int read(uint8_t* into, int most) try {
    if (position_ >= size()) return AVERROR_EOF;
    const int64_t in_frames = position_ - std::ssize(header_);
    const std::string_view rest = in_frames < 0
                                      ? std::string_view(header_).substr(position_)
                                      : frame(in_frames / frame_bytes_ / repeats_).substr(in_frames % frame_bytes_);
    const auto count = static_cast<int>(rest.copy(reinterpret_cast<char*>(into), most));
    position_ += count;
    return count;
  } catch (const std::exception&) {
    return AVERROR_INVALIDDATA;
  }

  int64_t seek(int64_t offset, int whence) {
    if ((whence & AVSEEK_SIZE) != 0) return size();
    return whence == SEEK_SET && offset >= 0 ? position_ = offset : AVERROR(EINVAL);
  }

 private:
  int side(int length) const {
    const double scale = std::min(1.0, kLargestFilmSide / std::max(pages_->size().first, pages_->size().second));
    return std::max(2, static_cast<int>(length * scale) & ~1);
  }

  int64_t size() const { return std::ssize(header_) + static_cast<int64_t>(pages_->count()) * repeats_ * frame_bytes_; }

  std::string_view frame(int64_t page) {
    if (page == shown_) return frame_;
    const ImageView image = letterbox_.fit(pages_->read(page));
    frame_ = kFrameMark;
    for (int plane = 0; plane < 3; ++plane) {
      for (int y = 0; y < (plane == 0 ? height_ : height_ / 2); ++y)
        frame_.append(reinterpret_cast<const char*>(image.planes[plane].row(y)), image.row_bytes(plane));
    }
    shown_ = page;
    return frame_;
  }

  std::unique_ptr<Pages> pages_;
  int64_t repeats_;
  int width_;
  int height_;
  int64_t frame_bytes_;
  Letterbox letterbox_;
  std::string header_;
  std::string frame_;
  int64_t shown_ = -1;
  int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<AVIOContext> film_of(std::unique_ptr<Pages> pages) {
  return av::input_from(std::make_shared<PageFilm>(std::move(pages)));
}

}  // namespace l1face
