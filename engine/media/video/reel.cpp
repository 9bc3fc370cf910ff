#include "engine/media/video/reel.h"

#include <algorithm>
#include <map>

#include "engine/media/scaler.h"
#include "engine/media/video/clip.h"
#include "engine/media/video/sound.h"
#include "engine/media/video/source_clock.h"

namespace l1face {
namespace {

/// A cut's sound fades in and out over 5 ms: too short to hear, and long enough not to click.
constexpr int64_t kFadeSamples = kSampleRate / 200;

struct ReelShape {
  int width = 0;
  int height = 0;
  ColourSpace colour;
  double rate = 0;
};

ReelShape shape_of_file(const std::filesystem::path& file) {
  VideoReader video(file, {.for_viewing = true});
  const ImageView first = frame_at(video, file, 0).image;
  return {std::max(first.width & ~1, 2), std::max(first.height & ~1, 2), first.colour, source_clock(file).rate()};
}

ReelShape shape_for(std::span<const Cut> cuts) {
  std::map<std::tuple<int, int, double>, double> pixels;
  ReelShape shape, best;
  double most = -1;
  for (const Cut& cut : cuts) {
    if (&cut == cuts.data() || cut.file != (&cut - 1)->file) shape = shape_of_file(cut.file);
    const double sum = pixels[{shape.width, shape.height, shape.rate}] +=
        (cut.to - cut.from) * shape.width * shape.height;
    if (sum > most) std::tie(best, most) = std::pair(shape, sum);
  }
  return best;
}

/// `samples` begin at `at` in a cut of `length`.
StereoSamples faded(StereoSamples samples, int64_t at, int64_t length) {
  for (std::vector<float>& channel : samples) {
    for (int64_t i = 0; i < std::ssize(channel); ++i)
      channel[i] *= static_cast<float>(std::min({at + i, length - at - i, kFadeSamples})) / kFadeSamples;
  }
  return samples;
}

class ReelEditor {
 public:
  ReelEditor(VideoWriter& writer, const ReelShape& shape)
      : writer_(writer), rate_(shape.rate), letterbox_(shape.width, shape.height, shape.colour) {}

  /// Sound is counted from the reel's frames, so that no number of cuts can put the two out of step.
  void add(const Cut& cut, const std::function<void()>& after_frame) {
    const int64_t first = frames_, end = first + std::max<int64_t>(1, std::llround((cut.to - cut.from) * rate_));
    VideoReader video(cut.file, shown_between(cut.file, cut.from, cut.to));
    SoundReader sound(cut.file, std::llround(cut.from * kSampleRate));
    ImageView shown = letterbox_.fit(frame_at(video, cut.file, cut.from).image);
    std::optional<VideoFrame> next = video.next();
    for (; frames_ < end; ++frames_) {
      const double middle = cut.from + (static_cast<double>(frames_ - first) + 0.5) / rate_;
      for (; next && next->time <= middle && !is_from(next->time, cut.to); next = video.next())
        shown = letterbox_.fit(next->image);
      writer_.write(VideoFrame{shown, frames_, static_cast<double>(frames_) / rate_, 1 / rate_});
      writer_.write(faded(sound.read(sample_at(frames_ + 1) - sample_at(frames_)),
                          sample_at(frames_) - sample_at(first), sample_at(end) - sample_at(first)));
      after_frame();
    }
  }

 private:
  int64_t sample_at(int64_t frame) const { return std::llround(static_cast<double>(frame) * kSampleRate / rate_); }

  VideoWriter& writer_;
  double rate_;
  Letterbox letterbox_;
  int64_t frames_ = 0;
};

}  // namespace

void write_reel(VideoWriter& writer, std::span<const Cut> cuts, const ProgressSink& progress) {
  const ReelShape shape = shape_for(cuts);
  double frames = 0, done = 0;
  for (const Cut& cut : cuts) frames += (cut.to - cut.from) * shape.rate;
  ReelEditor editor(writer, shape);
  for (const Cut& cut : cuts) {
    editor.add(cut, [&] {
      if (progress) progress(std::min(++done / frames, 1.0));
    });
  }
}

}  // namespace l1face
