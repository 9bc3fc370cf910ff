#include "engine/media/scaler.h"

#include <l1face/error.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "engine/media/ffmpeg.h"

namespace l1face {
namespace {

struct Shape {
  AVPixelFormat format = AV_PIX_FMT_NONE;
  int width = 0;
  int height = 0;
  bool full_range = false;

  bool operator==(const Shape&) const = default;
};

AVPixelFormat av_format(PixelFormat format) {
  constexpr std::array kFormats{AV_PIX_FMT_BGR24, AV_PIX_FMT_RGB24,   AV_PIX_FMT_RGBA, AV_PIX_FMT_GRAY8,
                                AV_PIX_FMT_NV12,  AV_PIX_FMT_YUV420P, AV_PIX_FMT_BGRA};
  return kFormats.at(static_cast<size_t>(format));
}

/// The colour space of the frame once it is YUV.
ColourSpace colour_of(const AVFrame& frame) {
  using enum ColourSpace::Matrix;
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  if ((format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0) return {};
  const bool full_range = frame.color_range == AVCOL_RANGE_JPEG || format.nb_components < 3 ||
                          std::string_view(format.name).starts_with("yuvj");
  switch (frame.colorspace) {
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
      return {bt709, full_range};
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
      return {bt2020, full_range};
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
    case AVCOL_SPC_FCC:
      return {bt601, full_range};
    default:  // Untagged: players go by the size.
      return {frame.width >= 1280 || frame.height > 576 ? bt709 : bt601, full_range};
  }
}

av::Owned<SwsContext> make_context(const Shape& from, const Shape& to, ColourSpace::Matrix matrix, int flags,
                                   std::optional<ColourSpace::Matrix> new_matrix = {}) {
  av::silence();
  av::Owned<SwsContext> context = av::own(sws_alloc_context());
  // The ranges must be known before a fast path is chosen, which sws_getContext() does not allow.
  for (const auto& [option, value] : std::initializer_list<std::pair<const char*, int>>{{"srcw", from.width},
                                                                                        {"srch", from.height},
                                                                                        {"src_format", from.format},
                                                                                        {"src_range", from.full_range},
                                                                                        {"dstw", to.width},
                                                                                        {"dsth", to.height},
                                                                                        {"dst_format", to.format},
                                                                                        {"dst_range", to.full_range},
                                                                                        {"sws_flags", flags}}) {
    av_opt_set_int(context.get(), option, value, 0);
  }
  if (sws_init_context(context.get(), nullptr, nullptr) < 0) {
    throw Error(Errc::unsupported, "cannot convert a picture of " + std::to_string(from.width) + "x" +
                                       std::to_string(from.height) + " " + av_get_pix_fmt_name(from.format));
  }
  constexpr std::array kMatrices{SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
  constexpr int kUnchanged = 1 << 16;  // Contrast and saturation.
  const auto table = [&](ColourSpace::Matrix which) {
    return sws_getCoefficients(kMatrices.at(static_cast<size_t>(which)));
  };
  sws_setColorspaceDetails(context.get(), table(matrix), from.full_range, table(new_matrix.value_or(matrix)),
                           to.full_range, 0, kUnchanged, kUnchanged);
  return context;
}

/// libswscale's vector code reaches past the ends of rows, so it only ever gets FFmpeg's own padded buffers.
av::Owned<AVFrame> make_frame(const Shape& shape) {
  av::Owned<AVFrame> frame = av::own(av_frame_alloc());
  frame->format = shape.format;
  frame->width = shape.width;
  frame->height = shape.height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw Error(Errc::limit_exceeded, "the picture is empty or too large");
  return frame;
}

ImageView planes_of(const AVFrame& frame, PixelFormat format, ColourSpace colour) {
  ImageView view{format, frame.width, frame.height, {}, colour};
  for (size_t i = 0; i < view.planes.size(); ++i) view.planes[i] = {frame.data[i], frame.linesize[i]};
  return view;
}

void paint_black(AVFrame& i420, bool full_range) {
  std::memset(i420.data[0], full_range ? 0 : 16, i420.linesize[0] * i420.height);
  for (const int plane : {1, 2}) std::memset(i420.data[plane], 128, i420.linesize[plane] * ((i420.height + 1) / 2));
}

/// Turns pictures of one shape into another.
class Conversion {
 public:
  /// Without a `colour`, YUV keeps its own.
  Conversion(const ImageView& like, PixelFormat format, int width, int height, int flags,
             std::optional<ColourSpace> colour = {})
      : format_(format) {
    const ColourSpace own = is_yuv(like.format) ? like.colour : ColourSpace{};
    colour_ = colour.value_or(own);
    const Shape from{av_format(like.format), like.width, like.height, !is_yuv(like.format) || own.full_range};
    const Shape to{av_format(format), width, height, !is_yuv(format) || colour_.full_range};
    from_ = make_frame(from);
    to_ = make_frame(to);
    context_ = make_context(from, to, own.matrix, flags, colour_.matrix);
  }

  ImageView convert(const ImageView& image) {
    copy_into(image, *from_);
    sws_scale(context_.get(), from_->data, from_->linesize, 0, from_->height, to_->data, to_->linesize);
    return planes_of(*to_, format_, colour_);
  }

 private:
  PixelFormat format_;
  ColourSpace colour_;
  av::Owned<AVFrame> from_;
  av::Owned<AVFrame> to_;
  av::Owned<SwsContext> context_;
};

auto shape_of(const ImageView& view) {
  return std::tuple(view.format, view.width, view.height, view.colour.matrix, view.colour.full_range);
}

}  // namespace

Image convert_image(const ImageView& image, PixelFormat format) {
  if (image.format == format) return Image(image);
  constexpr int kFlags = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT;
  return Image(Conversion(image, format, image.width, image.height, kFlags).convert(image));
}

void copy_into(const ImageView& image, Image& copy) {
  if (shape_of(image) != shape_of(copy.view())) {
    copy = Image(image);
    return;
  }
  for (int plane = 0; plane < 3 && image.row_bytes(plane) > 0; ++plane) {
    const int bytes = static_cast<int>(image.row_bytes(plane));
    av_image_copy_plane(copy.row(0, plane), bytes, image.planes[plane].data,
                        static_cast<int>(image.planes[plane].stride), bytes,
                        plane == 0 ? image.height : (image.height + 1) / 2);
  }
}

void copy_into(const ImageView& image, AVFrame& frame) {
  std::array<const uint8_t*, 4> planes{};
  std::array<int, 4> strides{};
  for (size_t i = 0; i < image.planes.size(); ++i) {
    planes[i] = image.planes[i].data;
    strides[i] = static_cast<int>(image.planes[i].stride);
  }
  av_image_copy(frame.data, frame.linesize, planes.data(), strides.data(), av_format(image.format),
                std::min(image.width, frame.width), std::min(image.height, frame.height));
}

std::optional<ImageView> view_of(const AVFrame& frame) {
  const bool i420 = frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P;
  if ((!i420 && frame.format != AV_PIX_FMT_NV12) || frame.linesize[0] < 0) return std::nullopt;
  return planes_of(frame, i420 ? PixelFormat::i420 : PixelFormat::nv12, colour_of(frame));
}

struct Resizer::State {
  ImageView to;  ///< These two are only shapes.
  ImageView from{};
  std::optional<Conversion> conversion{};
};

Resizer::Resizer(PixelFormat format, int width, int height) : state_(new State{{format, width, height}}) {}
Resizer::~Resizer() = default;

ImageView Resizer::resize(const ImageView& image) {
  auto& [to, from, conversion] = *state_;
  if (image.format == to.format && image.width == to.width && image.height == to.height) return image;
  if (!conversion || shape_of(image) != shape_of(from))
    conversion.emplace(image, to.format, to.width, to.height, SWS_BILINEAR);
  from = image;
  return conversion->convert(image);
}

struct Letterbox::State {
  av::Owned<AVFrame> canvas;
  ColourSpace colour;
  ImageView from{};  ///< Only a shape.
  std::optional<Conversion> conversion{};
};

Letterbox::Letterbox(int width, int height, ColourSpace colour)
    : state_(new State{make_frame({AV_PIX_FMT_YUV420P, width, height}), colour}) {}
Letterbox::~Letterbox() = default;

ImageView Letterbox::fit(const ImageView& image) {
  auto& [canvas, colour, from, conversion] = *state_;
  if (!conversion || shape_of(image) != shape_of(from)) {
    const double scale = std::min(1.0 * canvas->width / image.width, 1.0 * canvas->height / image.height);
    const auto even = [&](int length) { return 2 * std::max(1, static_cast<int>(std::lround(length * scale)) / 2); };
    conversion.emplace(image, PixelFormat::i420, even(image.width), even(image.height), SWS_BICUBIC, colour);
    paint_black(*canvas, colour.full_range);
    from = image;
  }
  const ImageView fitted = conversion->convert(image);
  for (int plane = 0; plane < 3; ++plane) {
    const int step = plane == 0 ? 1 : 2;
    const int left = (canvas->width - fitted.width) / 4 * 2 / step,
              top = (canvas->height - fitted.height) / 4 * 2 / step;
    av_image_copy_plane(canvas->data[plane] + top * canvas->linesize[plane] + left, canvas->linesize[plane],
                        fitted.planes[plane].data, static_cast<int>(fitted.planes[plane].stride), fitted.width / step,
                        fitted.height / step);
  }
  return planes_of(*canvas, PixelFormat::i420, colour);
}

struct Scaler::State {
  av::Owned<AVFrame> canvas;
  av::Owned<SwsContext> context;
  Shape from;
  Shape to;
};

Scaler::Scaler(int width, int height) : state_(new State{make_frame({AV_PIX_FMT_YUV420P, width, height})}) {}
Scaler::~Scaler() = default;

ImageView Scaler::fit(const AVFrame& frame, double aspect) {
  AVFrame& canvas = *state_->canvas;
  // Bars come in steps that keep the rows of every plane aligned for libswscale.
  const auto bar = [](int side, double picture, int step) {
    return std::max(0, static_cast<int>((side - std::max(picture, 2.0)) / 2 / step)) * step;
  };
  const int left = bar(canvas.width, canvas.height * aspect, 32);
  const int top = bar(canvas.height, canvas.width / aspect, 2);

  const ColourSpace colour = colour_of(frame);
  const Shape from{static_cast<AVPixelFormat>(frame.format), frame.width, frame.height, colour.full_range};
  const Shape to{AV_PIX_FMT_YUV420P, canvas.width - 2 * left, canvas.height - 2 * top, colour.full_range};
  if (from != state_->from || to != state_->to) {
    state_->context = make_context(from, to, colour.matrix, SWS_BICUBIC);
    state_->from = from;
    state_->to = to;
    paint_black(canvas, colour.full_range);
  }
  std::array<uint8_t*, 4> planes{};
  for (int i = 0; i < 3; ++i) planes[i] = canvas.data[i] + (top * canvas.linesize[i] + left) / (i == 0 ? 1 : 2);
  sws_scale(state_->context.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), canvas.linesize);
  return planes_of(canvas, PixelFormat::i420, colour);
}

}  // namespace l1face
