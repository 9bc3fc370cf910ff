#include <l1face/geometry.h>
#include <l1face/image.h>

#include <span>

#include "engine/core/files.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

using test::FailsWith;

TEST(Error, CarriesItsFileAndCauseWithoutAPassword) {
  const Error error(Errc::io, "a: b.mp4", "cannot be read: it is locked");
  EXPECT_EQ(error.file(), "a: b.mp4");
  EXPECT_STREQ(error.cause(), "cannot be read: it is locked");
  EXPECT_STREQ(Error(Errc::io, "rtsp://ada:hunter@cam/live", "gone").what(), "rtsp://cam/live: gone");
}

TEST(Geometry, FitRecoversASimilarityAndItsInverseUndoesIt) {
  const Similarity truth{1.2F, -0.7F, {30, -4}};
  const Landmarks from{{{0, 0}, {10, 1}, {5, 6}, {1, 11}, {9, 12}}};
  Landmarks to;
  std::ranges::transform(from, to.begin(), truth);
  const Similarity fitted = Similarity::fit(from, to);
  EXPECT_LT(distance(fitted({100, 50}), truth({100, 50})), 1e-3);
  EXPECT_LT(distance(fitted.inverse()(to[2]), from[2]), 1e-4);
}

TEST(Geometry, Overlap) {
  EXPECT_FLOAT_EQ(iou({0, 0, 10, 10}, {5, 0, 10, 10}), 1.0F / 3);
  EXPECT_EQ(iou({0, 0, 10, 10}, {20, 20, 10, 10}), 0);
  EXPECT_EQ(iou({}, {}), 0);
}

TEST(Image, ColourMatricesGiveTheStandardsRed) {
  const auto check_red = [](ColourSpace space, float y, float u, float v) {
    const YuvToRgb rows = yuv_to_rgb(space);
    for (size_t c = 0; c < 3; ++c) {
      EXPECT_NEAR(rows[c][0] * y + rows[c][1] * u + rows[c][2] * v + rows[c][3], c == 0 ? 255 : 0, 1.2);
    }
  };
  check_red({ColourSpace::Matrix::bt601, false}, 81, 90, 240);
  check_red({ColourSpace::Matrix::bt709, false}, 63, 102, 240);
  check_red({ColourSpace::Matrix::bt601, true}, 76, 85, 255);
}

TEST(Image, CopyDropsTheGapsBetweenRows) {
  const uint8_t pixels[] = {1, 2, 99, 3, 4, 99};
  Image copy(ImageView::packed(PixelFormat::grey, pixels, 2, 2, 3));
  EXPECT_THAT(std::span(copy.row(0), 4), testing::ElementsAre(1, 2, 3, 4));
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const test::TempDir dir;
  EXPECT_THAT([&] { read_file(dir / "a", 9); }, FailsWith(Errc::not_found, "/a: no such file"));
  EXPECT_THAT([&] { read_file(dir.write("b", ""), 9); }, FailsWith(Errc::bad_format, "/b: the file is empty"));
  EXPECT_THAT([&] { read_file(dir.write("c", "abc"), 2); }, FailsWith(Errc::limit_exceeded, "/c: 3 bytes"));
  EXPECT_THAT([&] { read_file(dir.path(), 9); }, FailsWith(Errc::bad_format, "is a folder"));
}

TEST(Files, AnUncommittedFileLeavesTheOldOneAlone) {
  const test::TempDir dir;
  const auto file = dir.write("a", "old");
  AtomicFile(file).write("new");
  EXPECT_EQ(read_file(file, 9), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
  write_file(file, "new");
  EXPECT_EQ(read_file(file, 9), "new");
}

}  // namespace
}  // namespace l1face
