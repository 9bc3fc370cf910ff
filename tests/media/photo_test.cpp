#include "engine/media/photo/photo.h"

#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "tests/media/media.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using namespace std::string_literals;

using Photo = MediaTest;

std::string with_orientation(const std::string& jpeg, char tag) {
  const std::string exif =
      "\xFF\xE1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + tag + "\0\0\0\0\0\0"s;
  return jpeg.substr(0, 2) + exif + jpeg.substr(2);
}

ReducedPhoto read_for(float min_face, const fs::path& file, const ErrorSink& damaged = {}) {
  return read_reduced_photo(file, [=](int /*width*/, int /*height*/) { return min_face; }, damaged);
}

/// Takes the middle pixel of each square of `step`.
Image thinned(Image& bgr, int step) {
  Image small(PixelFormat::bgr, (bgr.width() + step - 1) / step, (bgr.height() + step - 1) / step);
  for (int y = 0; y < small.height(); ++y) {
    const uint8_t* row = bgr.row(std::min(y * step + step / 2, bgr.height() - 1));
    for (int x = 0; x < small.width(); ++x)
      std::copy_n(row + 3 * std::min(x * step + step / 2, bgr.width() - 1), 3, small.row(y) + 3 * x);
  }
  return small;
}

TEST_F(Photo, EveryFormatGivesTheSamePixels) {
  Image clean = read_photo(ffmpeg(kRamps + "-frames:v 1", "clean.png"));
  EXPECT_THAT(std::vector(clean.row(40) + 300, clean.row(40) + 303), testing::ElementsAre(100, 100, 150));
  for (const std::string name : {"a.jpg", "a.webp", "a.tiff", "a.bmp", "a.ppm"}) {
    const fs::path file = ffmpeg("-i clean.png", name);
    fs::rename(file, dir / "misnamed.mp4");
    EXPECT_EQ(media_kind(dir / "misnamed.mp4"), MediaKind::photo) << name;
    EXPECT_LT(difference(read_photo(dir / "misnamed.mp4").view(), clean.view()), 3) << name;
  }
  EXPECT_LT(difference(read_photo(ffmpeg("-i clean.png -pix_fmt rgba64be", "deep.png")).view(), clean.view()), 1);
}

TEST_F(Photo, ExifOrientationsAgreeWithFfmpegsFilters) {
  const std::string jpeg = bytes_of(ffmpeg(kRamps + "-frames:v 1 -q:v 2", "stored.jpg"));
  const std::array kFilters{"null",        "hflip",       "hflip,vflip", "vflip",
                            "transpose=0", "transpose=1", "transpose=3", "transpose=2"};
  for (char tag = 1; tag <= 8; ++tag) {
    const Image expected = read_photo(ffmpeg("-i stored.jpg -vf "s + kFilters.at(tag - 1), "expected.png"));
    EXPECT_LT(difference(decode_photo(with_orientation(jpeg, tag)).view(), expected.view()), 3) << +tag;
  }
}

TEST_F(Photo, ACutShortFileIsAnErrorAndNothingIsPrinted) {
  for (const std::string name : {"a.jpg", "a.png"}) {
    const fs::path cut = first_half_of(ffmpeg("-f lavfi -i testsrc2 -frames:v 1", name));
    testing::internal::CaptureStderr();
    EXPECT_THAT([&] { read_photo(cut); }, FailsWith(Errc::bad_format, "cut-" + name + ": the "));
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }
}

TEST_F(Photo, OtherFormatsThatAreCutShortGiveTheirTopsToo) {
  for (const std::string name : {"a.png", "a.webp"}) {
    std::string warning;
    const fs::path cut = first_half_of(ffmpeg("-f lavfi -i mandelbrot -frames:v 1", name));
    EXPECT_EQ(read_photo(cut, [&](const Error& error) { warning = error.what(); }).height(), 480);
    EXPECT_THAT(warning, testing::ContainsRegex(name + ": .* stopped at row [1-3][0-9][0-9] of 480"));
  }
}

TEST_F(Photo, ACutShortJpegGivesItsTopToACallerWhoAsks) {
  const fs::path file = ffmpeg("-f lavfi -i testsrc2 -frames:v 1", "a.jpg");
  std::string warning;
  Image part = read_photo(first_half_of(file), [&](const Error& error) { warning = error.what(); });
  EXPECT_THAT(warning, testing::ContainsRegex("cut-a.jpg: .* stopped at row [1-9][0-9]+ of 240"));
  Image whole = read_photo(file);
  EXPECT_TRUE(std::equal(whole.row(0), whole.row(40), part.row(0)));
}

TEST_F(Photo, AReducedJpegIsThePhotoAtAnySamplingSizeAndOrientation) {
  for (const std::string size : {"320:256", "333:275", "1:1"}) {
    for (const std::string sampling : {"yuvj420p", "yuvj422p", "yuvj444p"}) {
      std::string arguments = kRamps + "-frames:v 1 -q:v 2 -vf scale=";
      const std::string jpeg = bytes_of(ffmpeg(arguments.append(size).append(" -pix_fmt ").append(sampling), "a.jpg"));
      for (char tag = 1; tag <= 8; ++tag) {
        const fs::path file = dir.write("turned.jpg", with_orientation(jpeg, tag));
        Image whole = read_photo(file);
        for (const int reduction : {1, 2, 4, 8}) {
          SCOPED_TRACE(testing::Message() << size << " " << sampling << " tag " << +tag << " by " << reduction);
          const ReducedPhoto photo = read_for(static_cast<float>(120 * reduction), file);
          ASSERT_EQ(photo.image.format(), PixelFormat::i420);
          ASSERT_EQ(std::tuple(photo.reduction, photo.min_face, photo.width, photo.height),
                    std::tuple(reduction, 120, whole.width(), whole.height()));
          ASSERT_LT(difference(photo.image.view(), thinned(whole, reduction).view()), 2 + reduction / 2.0);
        }
      }
    }
  }
}

TEST_F(Photo, AReducedPhotoKeepsEnoughOfTheSmallestFace) {
  const fs::path file = dir.write("a.jpg", with_orientation(bytes_of(ffmpeg(kRamps + "-frames:v 1", "a.jpg")), 6));
  const ReducedPhoto by_height = read_reduced_photo(file, [](int /*width*/, int height) { return 2.0F * height; });
  EXPECT_EQ(std::tuple(by_height.reduction, by_height.min_face, by_height.image.height()), std::tuple(2, 160, 80));
  EXPECT_EQ(read_for(199, file).reduction, 1);
  EXPECT_EQ(read_for(1e9, file).reduction, 8);
  const ReducedPhoto whole = read_for(0, file);
  EXPECT_EQ(whole.image.format(), PixelFormat::bgr);
  EXPECT_EQ(difference(whole.image.view(), read_photo(file).view()), 0);
  const ReducedPhoto png = read_for(500, ffmpeg(kRamps + "-frames:v 1", "a.png"));
  EXPECT_EQ(std::tuple(png.reduction, png.min_face, png.width, png.image.width()), std::tuple(1, 500, 160, 160));
}

TEST_F(Photo, AReducedJpegTellsOfDamageInThePhotosOwnRows) {
  const fs::path cut = first_half_of(ffmpeg("-f lavfi -i testsrc2 -frames:v 1", "a.jpg"));
  EXPECT_THAT([&] { read_for(500, cut); }, FailsWith(Errc::bad_format, "cut short"));
  std::string warning;
  EXPECT_EQ(read_for(500, cut, [&](const Error& error) { warning = error.what(); }).image.height(), 60);
  EXPECT_THAT(warning, testing::ContainsRegex("cut-a.jpg: .* stopped at row ([6-9].|1..) of 240"));
}

TEST_F(Photo, AJpegWithoutItsEndMarkerIsWhole) {
  const std::string jpeg = bytes_of(ffmpeg(kRamps + "-frames:v 1", "a.jpg"));
  EXPECT_EQ(difference(decode_photo(jpeg.substr(0, jpeg.size() - 2)).view(), decode_photo(jpeg).view()), 0);
}

TEST_F(Photo, AHugeSizeIsRefusedBeforeDecoding) {
  std::string jpeg = encode_jpeg(Image(PixelFormat::bgr, 16, 16).view(), 90);
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\x01\xF0\x01");
  EXPECT_THAT([&] { decode_photo(jpeg); }, FailsWith(Errc::limit_exceeded, "megapixels"));
}

TEST_F(Photo, JpegsAreEncodedFromYuvToo) {
  const Image clean = read_photo(ffmpeg(kRamps + "-frames:v 1", "clean.png"));
  for (const PixelFormat format : {PixelFormat::rgba, PixelFormat::bgra, PixelFormat::i420, PixelFormat::nv12}) {
    EXPECT_LT(
        difference(decode_photo(encode_jpeg(convert_image(clean.view(), format).view(), 95)).view(), clean.view()), 3);
  }
}

TEST_F(Photo, FoldersAreWalkedInOrderPastClutterAndLoops) {
  const std::string jpeg = encode_jpeg(Image(PixelFormat::bgr, 8, 8).view(), 90);
  for (const char* name : {"b/no extension", "a/2.jpg", "a/10.jpg", "a/._2.jpg", ".trash/1.jpg"}) dir.write(name, jpeg);
  dir.write("a/notes.txt", "hello");
  dir.write("c.JPG", "");
  fs::create_directory_symlink(dir.path(), dir / "a/loop");
  EXPECT_THAT(find_photos(dir.path()),
              testing::ElementsAre(dir / "a/10.jpg", dir / "a/2.jpg", dir / "b/no extension", dir / "c.JPG"));
}

}  // namespace
}  // namespace l1face::test
