#include <l1face/preview.h>

#include <numbers>

#include "engine/media/photo/photo.h"
#include "engine/media/video/sound.h"
#include "engine/media/video/video_reader.h"
#include "tests/media/media.h"

namespace l1face::test {
namespace {

class Preview : public MediaTest {
 protected:
  /// The fragments of the clips between `seams`, after the first one's header, as a browser joins them.
  std::filesystem::path joined(const std::filesystem::path& video, const std::vector<double>& seams) const {
    std::string bytes;
    for (size_t i = 1; i < seams.size(); ++i) {
      const std::string clip = preview_clip(video, seams[i - 1], seams[i]);
      bytes += clip.substr(i == 1 ? 0 : clip.find("moof") - 4);
    }
    return dir.write("joined.mp4", bytes);
  }

  static std::vector<std::pair<double, Image>> frames_of(const std::filesystem::path& video) {
    std::vector<std::pair<double, Image>> frames;
    for (VideoReader reader(video); const auto frame = reader.next();) frames.emplace_back(frame->time, frame->image);
    return frames;
  }
};

/// Each frame is plainly brighter or darker than the last.
const std::string kFlicker = "-f lavfi -i 'color=s=128x96:r=25:d=4,geq=lum=30+mod(N*37\\,170)+X/8:cb=128:cr=128' ";
const std::string kTone = "-f lavfi -i sine=f=437:d=4:r=44100 ";

/// How far the left channel strays from one pure tone, as a share of its loudness. A click or a gap is near 1.
double roughness(const std::vector<float>& samples) {
  const double twice_cosine = 2 * std::cos(2 * std::numbers::pi * 437 / kSampleRate);
  double worst = 0, quietest = INFINITY;
  for (size_t i = 2; i < samples.size(); ++i)
    worst = std::max(worst, std::abs(samples[i] - twice_cosine * samples[i - 1] + samples[i - 2]));
  for (auto period = samples.begin(); samples.end() - period > 110; period += 110)
    quietest = std::min<double>(quietest, *std::max_element(period, period + 110));
  return worst / std::abs(quietest);
}

TEST_F(Preview, ClipsJoinWithTheFilesOwnTimesAndUnbrokenSound) {
  for (const auto& [name, codecs] : std::initializer_list<std::pair<const char*, const char*>>{
           {"a.mpg", "-vf noise=c0s=6 -c:v mpeg2video -bf 2 -q:v 2 -c:a mp2 -b:a 256k"},
           {"a.ts", "-c:v libx264 -g 12 -c:a ac3 -ac 6"},
           {"a.avi", "-c:v mpeg4 -bf 2 -q:v 2 -c:a pcm_s16le"},
           {"a.mov", "-c:v prores -c:a pcm_s24le -ar 96000"},
           {"a.mkv", "-c:v libx265 -x265-params log-level=none:keyint=30 -pix_fmt yuv420p10le -c:a flac"}}) {
    SCOPED_TRACE(name);
    const auto video = ffmpeg(kFlicker + kTone + codecs, name);
    const auto clips = joined(video, {0, 0.5, 1.72, 2.9, 3.3, 9});
    const auto wanted = frames_of(video), got = frames_of(clips);
    ASSERT_GE(got.size(), wanted.size());
    for (const auto& [time, image] : wanted) {
      const auto later = std::ranges::upper_bound(got, time + 0.002, {}, &std::pair<double, Image>::first);
      ASSERT_LT(difference(std::prev(later)->second.view(), image.view()), 5) << time;
    }
    EXPECT_NEAR(got.back().first, wanted.back().first, 0.002);
    EXPECT_LT(roughness(SoundReader(clips, kSampleRate / 4).read(7 * kSampleRate / 2)[0]), 0.05);
    EXPECT_EQ(describe_media(video).clip_type, R"(video/mp4; codecs="avc1.640020, mp4a.40.2")");
  }
}

TEST_F(Preview, SoundStaysInStep) {
  const auto beep = "-f lavfi -i 'aevalsrc=gte(t\\,3)*sin(3000*t)/2:d=4' ";
  for (const char* name : {"a.mp4", "a.mpg", "a.mkv"}) {
    const auto video = ffmpeg(kFlicker + beep, name);
    const auto onset = [](const std::filesystem::path& file) {
      const std::vector<float> samples = SoundReader(file, 0).read(4 * kSampleRate)[0];
      return static_cast<double>(std::ranges::find_if(samples, [](float it) { return it > 0.2F; }) - samples.begin());
    };
    EXPECT_NEAR(onset(video) / kSampleRate, 3, 0.05) << name;
    EXPECT_NEAR(onset(joined(video, {0, 2.5, 4})), onset(video), kSampleRate / 500.0) << name;
  }
}

TEST_F(Preview, AnMpegStreamIsSearchedUnlessItsClockRestarts) {
  const auto video = ffmpeg(kFlicker + kTone + "-c:v mpeg2video -q:v 2 -muxrate 1M", "a.ts");
  const Demuxer demuxer(video);
  EXPECT_NEAR(demuxer.seconds(*demuxer.main_stream(AVMEDIA_TYPE_VIDEO), Demuxer::key_before(video, 3).value().shown),
              2.6, 0.4);
  const auto twice = dir.write("twice.ts", bytes_of(video) + bytes_of(video));
  EXPECT_FALSE(Demuxer::key_before(twice, 3));
  const auto frames = frames_of(twice);
  const auto& [time, image] = frames.at(150);
  EXPECT_LT(difference(decode_photo(preview_picture(twice, 128, time)).view(), image.view()), 5);
  EXPECT_LT(roughness(SoundReader(twice, 5 * kSampleRate).read(kSampleRate)[0]), 0.05);
}

TEST_F(Preview, AFrameLastsUntilTheNextOrTheEnd) {
  const auto slides = ffmpeg(kFlicker + "-vf 'setpts=N*5/TB' -r 0.2 -frames:v 3", "slides.mp4");
  const auto frames = frames_of(slides);
  EXPECT_LT(difference(decode_photo(preview_picture(slides, 128, 9)).view(), frames.at(1).second.view()), 5);
  const auto clip = frames_of(dir.write("clip.mp4", preview_clip(slides, 6, 8)));
  ASSERT_EQ(clip.size(), 1);
  EXPECT_LT(difference(clip[0].second.view(), frames.at(1).second.view()), 5);
  EXPECT_NO_THROW(preview_clip(slides, 14, 18));
  EXPECT_THAT([&] { preview_clip(slides, 15, 18); }, FailsWith(Errc::not_found, "ends before"));
  EXPECT_THAT([&] { preview_picture(slides, 128, 1e9); }, FailsWith(Errc::not_found, "ends before"));
  EXPECT_THAT([&] { preview_clip(slides, 2, 2); }, FailsWith(Errc::invalid_argument, "must end after"));
  EXPECT_THAT([&] { preview_picture(slides, 128, NAN); }, FailsWith(Errc::invalid_argument, "time"));
}

TEST_F(Preview, ClipsAreUprightEvenAndAtMost720p) {
  const auto sizes = [&](const std::filesystem::path& video) {
    const MediaInfo file = describe_media(video), clip = describe_media(joined(video, {0, 0.2}));
    EXPECT_EQ(file.clip_type, R"(video/mp4; codecs="avc1.640020")");
    return std::array{file.width, file.height, clip.width, clip.height};
  };
  ffmpeg(kRamps + "-frames:v 2 -vf scale=1920:1080,setsar=1 -preset ultrafast -pix_fmt yuv420p", "wide.mp4");
  EXPECT_EQ(sizes(turned(dir / "wide.mp4", 1)), (std::array{1080, 1920, 720, 1280}));
  EXPECT_EQ(sizes(ffmpeg(kRamps + "-vf setsar=2 -c:v mpeg4", "anamorphic.avi")), (std::array{320, 96, 320, 96}));
  EXPECT_EQ(sizes(ffmpeg(kRamps + "-vf scale=161:95,setsar=1 -c:v ffv1", "odd.mkv")), (std::array{161, 95, 160, 94}));
}

TEST_F(Preview, NamesOnlyTypesThatBrowsersPlay) {
  const auto type = [&](const std::string& codecs, const char* name) {
    return describe_media(ffmpeg(kFlicker + kTone + "-t 0.2 " + codecs, name)).type;
  };
  EXPECT_EQ(type("-level 3.0", "a.mov"), R"(video/mp4; codecs="avc1.64001e, mp4a.40.2")");
  EXPECT_EQ(type("-c:v libvpx -c:a libvorbis", "a.webm"), R"(video/webm; codecs="vp8, vorbis")");
  EXPECT_EQ(type("-c:a ac3", "a.mp4"), "");
  EXPECT_EQ(type("-pix_fmt yuv444p", "a.mp4"), "");
  EXPECT_EQ(type("", "a.avi"), "");
}

TEST_F(Preview, PhotosShrinkButNeverGrow) {
  for (const auto& [name, type] : {std::pair{"a.jpg", "image/jpeg"}, {"a.png", "image/png"}, {"a.tiff", ""}}) {
    const auto photo = ffmpeg(kRamps + "-frames:v 1 -s 1601x961", name);
    const MediaInfo info = describe_media(photo);
    EXPECT_EQ(std::tie(info.width, info.height, info.type, info.clip_type), std::tuple(1601, 961, type, ""));
    const Image small = read_photo(ffmpeg(kRamps + "-frames:v 1", "small.png"));
    EXPECT_LT(difference(decode_photo(preview_picture(photo, 160)).view(), small.view()), 4) << name;
    EXPECT_LT(difference(decode_photo(preview_picture(photo, 4096)).view(), read_photo(photo).view()), 4) << name;
    EXPECT_THAT([&] { preview_clip(photo, 0, 1); }, FailsWith(Errc::invalid_argument, "is a photo"));
    EXPECT_THAT([&] { preview_picture(photo, 0); }, FailsWith(Errc::invalid_argument, "side"));
  }
  EXPECT_EQ(decode_photo(preview_picture(Image(PixelFormat::nv12, 9001, 3).view(), 16)).width(), 16);
}

TEST_F(Preview, AVideosDayIsThatOfItsPlace) {
  using namespace std::chrono;
  const auto day = [&](const std::string& tags, const char* name) { return day_taken(ffmpeg(kRamps + tags, name)); };
  const std::string utc = "-metadata creation_time=2020-01-01T03:00:00Z ";
  EXPECT_EQ(day(utc + "-movflags use_metadata_tags -metadata com.samsung.android.utc_offset=-0330", "a.mp4"),
            sys_days(2019y / 12 / 31));
  EXPECT_EQ(day(utc + "-movflags use_metadata_tags -metadata com.samsung.android.utc_offset=-0230", "a.mp4"),
            sys_days(2020y / 1 / 1));
  EXPECT_EQ(day(utc + "-movflags use_metadata_tags -metadata com.apple.quicktime.creationdate=2019-12-31T19:00:00-0800",
                "a.mov"),
            sys_days(2019y / 12 / 31));
  EXPECT_FALSE(day("", "a.mp4"));
  EXPECT_FALSE(day_taken(dir / "missing.jpg"));
  EXPECT_FALSE(day_taken(dir.write("cut.jpg", "\xFF\xD8\xFF\xE1")));
}

}  // namespace
}  // namespace l1face::test
