// FFmpeg's C interface, with owners for its objects. Only engine/media includes this.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <new>
#include <string>

namespace l1face::av {

struct Release {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVIOContext* file) const { avio_close(file); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const {
    if (format->iformat != nullptr) {
      avformat_close_input(&format);
    } else {
      avformat_free_context(format);
    }
  }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

/// Takes the result of one of FFmpeg's allocators.
template <class T>
Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

/// Lets FFmpeg read from an object with `read(into, most)` and `seek(offset, whence)`, which answer in its terms.
template <class Source>
std::shared_ptr<AVIOContext> input_from(std::shared_ptr<Source> source) {
  constexpr int kBufferBytes = 1 << 16;
  AVIOContext* input = avio_alloc_context(
      static_cast<uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0, source.get(),
      [](void* self, uint8_t* into, int most) { return static_cast<Source*>(self)->read(into, most); }, nullptr,
      [](void* self, int64_t offset, int whence) { return static_cast<Source*>(self)->seek(offset, whence); });
  if (input == nullptr || input->buffer == nullptr) throw std::bad_alloc();
  return {input, [kept = std::move(source)](AVIOContext* ending) {
            av_freep(static_cast<void*>(&ending->buffer));
            avio_context_free(&ending);
          }};
}

inline std::string describe(int error) {
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(error, text, sizeof text);
  return text;
}

/// FFmpeg logs to standard error unless it is told not to, once for the whole process.
inline void silence() { [[maybe_unused]] static const bool done = (av_log_set_level(AV_LOG_QUIET), true); }

}  // namespace l1face::av
