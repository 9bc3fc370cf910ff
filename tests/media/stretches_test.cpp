#include "engine/media/video/stretches.h"

#include "tests/media/media.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

const std::string kFiftySeconds = "-f lavfi -i testsrc2=s=96x64:r=10:d=50 -g 20 -sc_threshold 0 ";

/// Each frame's time, and its first row.
using Shown = std::vector<std::pair<double, std::string>>;

Shown shown_in(const std::filesystem::path& file, const ReadOptions& options) {
  Shown frames;
  VideoReader video(file, options);
  while (const auto frame = video.next())
    frames.emplace_back(frame->time, std::string(frame->image.planes[0].row(9), frame->image.planes[0].row(9) + 96));
  EXPECT_FALSE(video.damage());
  return frames;
}

std::vector<double> starts_of(const VideoPlan& plan) {
  std::vector<double> starts;
  starts.reserve(plan.stretches.size());
  for (const Stretch& stretch : plan.stretches) starts.push_back(stretch.read.from);
  return starts;
}

using Stretches = MediaTest;

TEST_F(Stretches, TogetherGiveTheFramesOfTheWholeInAnyContainer) {
  ffmpeg(kFiftySeconds + "-x264-params open-gop=1", "source.mp4");
  for (const auto& [options, name] : {std::pair("-c copy", "a.mp4"),
                                      {"-c copy", "a.ts"},
                                      {"-c copy -live 1", "live.mkv"},
                                      {"-c copy -movflags frag_keyframe+empty_moov", "fragments.mp4"},
                                      {"-c mpeg2video -bf 2", "mpeg2.ts"},
                                      {"-c mjpeg", "a.avi"}}) {
    const auto file = ffmpeg(std::string("-i source.mp4 ") + options, name);
    for (const ReadOptions& whole : {ReadOptions{}, {.fps = 3, .quick = true}, {.from = 7, .to = 38}}) {
      const VideoPlan plan = plan_video(file, whole);
      EXPECT_GE(plan.stretches.size(), 3) << name;
      Shown joined;
      for (const Stretch& stretch : plan.stretches) {
        const Shown part = shown_in(file, stretch.read);
        EXPECT_TRUE(joined.empty() || joined.back() == part.front()) << name;
        joined.insert(joined.end(), part.begin() + (joined.empty() ? 0 : 1), part.end());
      }
      EXPECT_TRUE(joined == shown_in(file, whole)) << name << " from " << whole.from << " at " << whole.fps;
    }
  }
}

TEST_F(Stretches, EndWhereTheClockStartsAgainOrIsMissing) {
  const std::string once = bytes_of(ffmpeg(kFiftySeconds + "-t 40", "once.ts"));
  EXPECT_THAT(starts_of(plan_video(dir.write("twice.ts", once + once), {})), ElementsAre(0, 16, 30));
  EXPECT_THAT(plan_video(ffmpeg("-i once.ts", "bare.h264"), {}).stretches, SizeIs(1));
}

TEST_F(Stretches, StayTheSameAsARecordingGrows) {
  EXPECT_FALSE(plan_video(ffmpeg(kFiftySeconds, "whole.mp4"), {}).may_grow);
  for (const char* name : {"whole.ts", "whole.mkv"}) {
    const auto whole = ffmpeg("-i whole.mp4 -c copy", name);
    const VideoPlan early = plan_video(first_half_of(whole), {});
    const VideoPlan late = plan_video(whole, {}, std::array{early.opening});
    EXPECT_TRUE(early.may_grow) << name;
    EXPECT_THAT(late.continues, SizeIs(1)) << name;
    EXPECT_THAT(plan_video(whole, {.from = 4, .to = 6}, std::array{early.opening}).continues, SizeIs(1)) << name;
    ASSERT_THAT(early.stretches, SizeIs(2));
    EXPECT_EQ(early.stretches[0].digest, late.stretches[0].digest);

    const VideoPlan other = plan_video(ffmpeg(kFiftySeconds + "-vf hflip", "other.ts"), {}, std::array{early.opening});
    EXPECT_THAT(other.continues, SizeIs(0));
    EXPECT_NE(early.stretches[0].digest, other.stretches[0].digest);
  }
}

}  // namespace
}  // namespace l1face::test
