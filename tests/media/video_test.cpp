#include <l1face/timecode.h>

#include <numeric>

#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/demuxer.h"
#include "engine/media/video/video_writer.h"
#include "tests/media/media.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::Pointwise;

const std::string kMoving = "-f lavfi -i testsrc2=s=160x96:r=10:d=4 ";
const std::string kSound = "-f lavfi -i sine=d=4 ";

struct Reading {
  std::vector<Image> frames;
  std::vector<double> times;
  std::vector<double> durations;
  std::vector<int64_t> indices;
  std::vector<double> with_implied;
  std::optional<std::string> damage;
};

Reading read_all(const fs::path& file, const ReadOptions& options = {}) {
  Reading reading;
  VideoReader video(file, options);
  while (const auto frame = video.next()) {
    reading.frames.emplace_back(frame->image);
    reading.times.push_back(frame->time);
    reading.durations.push_back(frame->duration);
    reading.indices.push_back(frame->index);
    reading.with_implied.push_back(frame->time);
    std::ranges::copy(frame->implied, std::back_inserter(reading.with_implied));
  }
  if (const auto damage = video.damage()) reading.damage = damage->what();
  return reading;
}

std::vector<double> tenths(size_t count) {
  std::vector<double> times(count);
  for (size_t i = 0; i < count; ++i) times[i] = static_cast<double>(i) / 10;
  return times;
}

using Video = MediaTest;

TEST_F(Video, EveryEncodingGivesTheSameColours) {
  const Image clean = read_photo(ffmpeg(kRamps + "-frames:v 1", "clean.png"));
  for (const std::string encoding :
       {"-pix_fmt yuv420p", "-pix_fmt yuv422p10le", "-pix_fmt yuvj420p", "-pix_fmt yuvj444p", "-c:v ffv1 -pix_fmt bgr0",
        "-vf scale=out_range=pc -color_range pc -c:v ffv1 -pix_fmt yuv420p10le",
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p",
        "-vf scale=80:96,setsar=2 -pix_fmt yuv420p"}) {
    const Reading reading = read_all(ffmpeg("-i clean.png -qp 4 " + encoding, "a.mkv"));
    EXPECT_LT(difference(reading.frames.at(0).view(), clean.view()), 2.5) << encoding;
  }
}

TEST_F(Video, RotationTagsAreShownAsFfmpegShowsThem) {
  const fs::path flat = ffmpeg(kRamps + "-pix_fmt yuv420p", "flat.mp4");
  for (const int quarters : {1, 2, 3}) {
    const Reading reading = read_all(turned(flat, quarters));
    EXPECT_EQ(reading.frames.at(0).width(), quarters == 2 ? 160 : 96);
    const Image expected = read_photo(ffmpeg("-i turned.mp4 -frames:v 1", "expected.png"));
    EXPECT_LT(difference(reading.frames.at(0).view(), expected.view()), 3) << quarters;
  }
}

TEST_F(Video, TimesStartAtZeroAndRunToTheLastFrame) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264"}) {
    const Reading reading = read_all(ffmpeg(kMoving, name));
    EXPECT_THAT(reading.times, Pointwise(DoubleNear(1e-3), tenths(40))) << name;
    EXPECT_EQ(reading.damage, std::nullopt) << name;
  }
}

/// Expects each frame of `part` to be the frame of `whole` that has its index.
void expect_part_of(const Reading& whole, const Reading& part) {
  for (size_t i = 0; i < part.frames.size(); ++i) {
    EXPECT_NEAR(part.times[i], whole.times.at(part.indices[i]), 1e-6);
    EXPECT_EQ(difference(part.frames[i].view(), whole.frames.at(part.indices[i]).view()), 0);
  }
  EXPECT_EQ(part.damage, std::nullopt);
}

TEST_F(Video, ARangeHasTheFramesOfAWholeReading) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi", "a.flv", "a.ts", "a.h264"}) {
    const fs::path file = ffmpeg(
        kMoving + "-c:v libx264 -x264-params open-gop=1 -g 10 -output_ts_offset " + (name == "a.avi" ? "0" : "5"),
        name);
    const Reading whole = read_all(file);
    for (const int first : {1, 9, 10, 19, 25, 37}) {
      SCOPED_TRACE(name + " from frame " + std::to_string(first));
      const Reading part = read_all(file, {.from = whole.times.at(first), .to = whole.times.at(first + 2)});
      EXPECT_THAT(part.indices, ElementsAre(first, first + 1));
      expect_part_of(whole, part);
    }
    const Reading beyond = read_all(file, {.from = 1e30});
    EXPECT_TRUE(beyond.frames.empty()) << name;
    EXPECT_EQ(beyond.damage, std::nullopt) << name;
  }
}

TEST_F(Video, ALateStartIsReachedBySeeking) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi"}) {
    Demuxer demuxer(ffmpeg(kMoving + "-g 10", name), 3.5);
    const AVStream& stream = *demuxer.main_stream(AVMEDIA_TYPE_VIDEO);
    const auto packet = av::own(av_packet_alloc());
    ASSERT_TRUE(demuxer.read(stream, *packet));
    EXPECT_NEAR(demuxer.seconds(stream, packet->pts), 3, 1e-3) << name;
  }
}

TEST_F(Video, FewerFramesStillCoverTheWholeTime) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi", "a.ts", "a.h264"}) {
    SCOPED_TRACE(name);
    const fs::path file = ffmpeg(kMoving + "-c:v libx264 -x264-params b-adapt=0", name);
    const Reading whole = read_all(file);
    const Reading thinned = read_all(file, {.fps = 1.5});
    const Reading quick = read_all(file, {.quick = true});
    EXPECT_THAT(thinned.indices, ElementsAre(0, 7, 14, 20, 27, 34));
    const bool frames_have_times = name != "a.avi" && name != "a.h264";
    EXPECT_EQ(quick.frames.size() < 30, frames_have_times);
    for (const Reading* part : {&thinned, &quick}) {
      expect_part_of(whole, *part);
      EXPECT_NEAR(std::reduce(part->durations.begin(), part->durations.end()), 4, 1e-3);
    }
  }
}

const std::string kCalm = "-f lavfi -i 'color=s=256x144:r=25:d=4,geq=lum=60+X/2+N/4:cb=128:cr=128' ";
const std::string kReordering = "-c:v libx264 -x264-params b-adapt=0:scenecut=0:keyint=40 ";

TEST_F(Video, ImpliedFramesKeepTheirTimesAndNumbers) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264"}) {
    SCOPED_TRACE(name);
    const fs::path file = ffmpeg(kCalm + kReordering, name);
    const Reading whole = read_all(file), some = read_all(file, {.implies_frames = true});
    EXPECT_THAT(some.with_implied, Pointwise(DoubleNear(1e-6), whole.times));
    const bool frames_have_times = name != "a.avi" && name != "a.h264";
    EXPECT_EQ(some.frames.size() < 65, frames_have_times);
    expect_part_of(whole, some);
    for (const int first : {20, 21, 22, 23}) {
      const Reading part =
          read_all(file, {.from = whole.times.at(first), .to = whole.times.at(first + 50), .implies_frames = true});
      EXPECT_THAT(part.with_implied, Pointwise(DoubleNear(1e-6), std::span(whole.times).subspan(first, 50))) << first;
      expect_part_of(whole, part);
    }
  }
}

TEST_F(Video, NoFrameIsImpliedAtACutOrWhereAnInsetOpens) {
  for (const std::string change : {"hflip=", "drawbox=20:20:24:24:white:fill:"}) {
    for (const int first : {49, 50, 51, 52}) {
      std::string recipe = kCalm;
      recipe.append("-vf '").append(change).append("enable=gte(n\\,").append(std::to_string(first)).append(")' ");
      const Reading some = read_all(ffmpeg(recipe + kReordering, "a.mp4"), {.implies_frames = true});
      EXPECT_THAT(some.indices, testing::IsSupersetOf({first - 1, first})) << recipe;
      EXPECT_LT(some.frames.size(), 65);
    }
  }
}

TEST_F(Video, AnInterlacedFrameShowsItsFirstMomentOnly) {
  const Image clean = read_photo(ffmpeg(kRamps + "-frames:v 1", "clean.png"));
  for (const std::string order : {"top -top 1", "bottom -top 0"}) {
    const std::string woven = "-vf 'format=yuv420p,negate=enable=mod(n\\,2)',tinterlace=interleave_" + order;
    const Reading reading = read_all(ffmpeg(kRamps + woven + " -flags +ildct -qp 4", "a.mkv"));
    EXPECT_LT(difference(reading.frames.at(0).view(), clean.view()), 4) << order;
  }
}

TEST_F(Video, AFolderYieldsItsPhotosAndVideosAndWhatClaimsToBeOne) {
  const std::string video = bytes_of(ffmpeg(kMoving, ".a.ts"));
  const std::string photo = bytes_of(ffmpeg(kRamps + "-frames:v 1", ".a.tiff"));
  ffmpeg(kSound + "-i .a.tiff -map 0 -map 1 -c:v png -disposition:v attached_pic", "song.mp3");
  ffmpeg(kSound, "voice.mp4");
  const std::vector media{dir.write("b/clip.ts", video), dir.write("b/empty.MOV", ""), dir.write("b/scan", photo),
                          dir.write("c.mp4", "Dear diary")};
  dir.write("b/code.ts", "export const answer = 42;\n");
  dir.write("b/._clip.mp4", video);
  dir.write("b/raw.NEF", photo);
  dir.write("@eaDir/thumbnail.jpg", photo);
  fs::create_directory_symlink(dir / "b", dir / "a");
  fs::create_directory_symlink(dir.path(), dir / "b/loop");
  std::vector<std::string> warnings;
  const ErrorSink warn = [&](const Error& error) { warnings.emplace_back(error.what()); };
  EXPECT_EQ(find_media(dir.path(), {.passed_over = warn}), media);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("raw files")));
  EXPECT_THAT([&] { find_media(dir / "missing", {}); }, FailsWith(Errc::io, "missing: cannot read the folder"));
}

TEST_F(Video, ReorderedFramesInAnAviAreNotLate) {
  for (const std::string codec : {"-bf 2 -c:v libx264", "-bf 2 -c:v mpeg4"}) {
    const Reading reading = read_all(ffmpeg(kMoving + codec, "a.avi"));
    EXPECT_THAT(reading.times, Pointwise(DoubleNear(1e-3), tenths(40))) << codec;
  }
}

TEST_F(Video, JoinedRecordingsKeepOneSizeAndOneClock) {
  const std::string still = kRamps + "-vf tpad=stop_mode=clone:stop=30 -pix_fmt yuv420p -bf 0 ";
  const std::string joined = bytes_of(ffmpeg(still, "a.ts")) + bytes_of(ffmpeg(still + "-s 320x192", "b.ts"));
  const Reading reading = read_all(dir.write("joined.ts", joined));
  EXPECT_GE(reading.times.size(), 79);  // FFmpeg's demuxer loses a frame at the joint.
  EXPECT_THAT(reading.times, Pointwise(DoubleNear(1e-3), tenths(reading.times.size())));
  EXPECT_LT(difference(reading.frames.front().view(), reading.frames.back().view()), 3);
}

TEST_F(Video, ACutShortFileGivesItsStartAndSaysWhereItStopped) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi"}) {
    const Reading reading = read_all(first_half_of(ffmpeg(kMoving + "-movflags +faststart -g 1", name)));
    EXPECT_GT(reading.frames.size(), 10);
    EXPECT_THAT(reading.damage, Optional(HasSubstr(name + ": the video is cut short; reading stopped at 0:0")));
  }
}

TEST_F(Video, ABadPacketIsNotTheEnd) {
  std::string bytes = bytes_of(ffmpeg(kMoving + "-g 5", "a.mp4"));
  bytes.replace(bytes.size() / 2, 2000, 2000, '\xFF');
  const Reading reading = read_all(dir.write("a.mp4", bytes));
  EXPECT_NEAR(reading.times.back(), 3.9, 1e-3);
  EXPECT_THAT(reading.damage, Optional(HasSubstr("damaged near 0:0")));
}

TEST_F(Video, CoverArtIsNotTheVideo) {
  ffmpeg(kRamps + "-frames:v 1", "cover.png");
  const fs::path song = ffmpeg(kSound + "-i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic", "song.m4a");
  EXPECT_THAT([&] { read_all(song); }, FailsWith(Errc::bad_format, "song.m4a: holds only sound"));
}

TEST_F(Video, AListCannotOpenAnotherFile) {
  const std::string other = ffmpeg(kMoving, "other.ts");
  for (const std::string& list : {std::string("ffconcat version 1.0\nfile other.ts\n"),
                                  "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n" + other + "\n#EXT-X-ENDLIST\n"}) {
    const fs::path file = dir.write("list.mp4", list);
    EXPECT_EQ(media_kind(file), MediaKind::other);
    EXPECT_THAT([&] { read_all(file); }, FailsWith(Errc::bad_format, "list.mp4: "));
  }
}

TEST_F(Video, ACopyKeepsVariableTimingPicturesAndSound) {
  const fs::path source = ffmpeg(kMoving + kSound + "-vf 'select=lt(n\\,5)+not(mod(n\\,7))' -vsync vfr", "source.mp4");
  const Reading original = read_all(source);
  ASSERT_THAT(original.times, Pointwise(DoubleNear(1e-3), {0.0, 0.1, 0.2, 0.3, 0.4, 0.7, 1.4, 2.1, 2.8, 3.5}));
  for (const std::string name : {"copy.mp4", "copy.mov", "copy.mkv"}) {
    VideoReader reader(source);
    VideoWriter writer(dir / name, {.sound_from = source});
    double end = 4;  // Of the sound.
    while (const auto frame = reader.next()) {
      writer.write(*frame);
      end = std::max(end, frame->time + frame->duration);
    }
    EXPECT_FALSE(fs::exists(dir / name));
    writer.commit();

    const Reading copy = read_all(dir / name);
    // Matroska has no negative times, so there the sound's lead-in of one packet delays everything.
    EXPECT_THAT(copy.times, Pointwise(DoubleNear(name == "copy.mkv" ? 0.025 : 1e-3), original.times)) << name;
    EXPECT_LT(difference(copy.frames.back().view(), original.frames.back().view()), 5);
    const Demuxer demuxer(dir / name);
    EXPECT_NE(demuxer.main_stream(AVMEDIA_TYPE_AUDIO), nullptr);
    EXPECT_NEAR(demuxer.duration(), end, 0.05);
  }
}

TEST_F(Video, AwkwardFilesAreReadWhole) {
  const fs::path folder = shared_data("awkward/video");
  SKIP_WITHOUT(folder);
  for (const fs::path& file : fs::directory_iterator(folder)) {
    VideoReader video(file);
    const Image first(video.next().value().image);
    while (video.next()) continue;
    EXPECT_EQ(video.damage().has_value(), file.extension() == ".mpg") << file;  // Its last frame is broken.
    const Image expected = read_photo(
        ffmpeg("-i '" + file.string() + "' -frames:v 1 -vf 'scale=round(iw*sar):ih:flags=accurate_rnd+full_chroma_int'",
               "a.png"));
    EXPECT_LT(difference(first.view(), expected.view()), 4) << file;
  }
}

TEST(Timecode, CarriesWhenItRounds) {
  EXPECT_EQ(timecode(59.999), "1:00.00");
  EXPECT_EQ(timecode(7265.2), "2:01:05.20");
}

}  // namespace
}  // namespace l1face::test
