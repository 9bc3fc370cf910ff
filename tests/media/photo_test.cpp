#include "engine/media/photo/photo.h"

#include "engine/media/media_kind.h"
#include "tests/media/media.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using namespace std::string_literals;

using Photo = MediaTest;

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
    const std::string exif =
        "\xFF\xE1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + tag + "\0\0\0\0\0\0"s;
    const Image expected = read_photo(ffmpeg("-i stored.jpg -vf "s + kFilters.at(tag - 1), "expected.png"));
    EXPECT_LT(difference(decode_photo(jpeg.substr(0, 2) + exif + jpeg.substr(2)).view(), expected.view()), 3) << +tag;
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
  for (const PixelFormat format : {PixelFormat::rgba, PixelFormat::i420, PixelFormat::nv12}) {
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
