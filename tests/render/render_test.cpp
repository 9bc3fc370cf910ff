// The cases of OnScreen need a display, and the others use one if there is. tests/cli/test_window.py runs them on a
// virtual one.
#include <gmock/gmock.h>
#include <l1face/error.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "render/window/layout.h"
#include "render/window/lettering.h"
#include "render/window/motion.h"
#include "render/window/samples.h"
#include "render/window/viewer.h"
#include "tests/render/gl_context.h"

namespace l1face::render {
namespace {

using Matrix = ColourSpace::Matrix;
using Colour = std::array<double, 3>;

std::shared_ptr<Image> noise(PixelFormat format, int width, int height, ColourSpace colour = {}) {
  auto image = std::make_shared<Image>(format, width, height, colour);
  std::mt19937 random(width);
  std::generate_n(image->row(0), packed_size(samples_of(image->view())), std::ref(random));
  return image;
}

/// Every format and colour space, at odd sizes that change from one to the next.
std::vector<std::shared_ptr<Image>> every_kind_of_picture() {
  std::vector<std::shared_ptr<Image>> pictures;
  for (const PixelFormat format : {PixelFormat::i420, PixelFormat::nv12}) {
    for (const Matrix matrix : {Matrix::bt601, Matrix::bt709, Matrix::bt2020}) {
      for (const bool full_range : {false, true})
        pictures.push_back(noise(format, matrix == Matrix::bt709 ? 64 : 71, 45, {matrix, full_range}));
    }
  }
  for (const PixelFormat format :
       {PixelFormat::bgr, PixelFormat::rgb, PixelFormat::rgba, PixelFormat::bgra, PixelFormat::grey})
    pictures.push_back(noise(format, 71, 45));
  return pictures;
}

/// Straight from the standards' equations, sharing nothing with the code under test.
Colour true_colour(const ImageView& image, int x, int y) {
  const uint8_t* pixel = image.planes[0].row(y) + x * bytes_per_pixel(image.format);
  const auto pick = [&](int r, int g, int b) { return Colour{1.0 * pixel[r], 1.0 * pixel[g], 1.0 * pixel[b]}; };
  if (image.format == PixelFormat::grey) return pick(0, 0, 0);
  if (image.format == PixelFormat::bgr || image.format == PixelFormat::bgra) return pick(2, 1, 0);
  if (!is_yuv(image.format)) return pick(0, 1, 2);
  const bool planar = image.format == PixelFormat::i420;
  const int u = image.planes[1].row(y / 2)[planar ? x / 2 : x / 2 * 2];
  const int v = planar ? image.planes[2].row(y / 2)[x / 2] : image.planes[1].row(y / 2)[x / 2 * 2 + 1];
  const auto [matrix, full] = image.colour;
  const double kr = matrix == Matrix::bt601 ? 0.299 : (matrix == Matrix::bt709 ? 0.2126 : 0.2627);
  const double kb = matrix == Matrix::bt601 ? 0.114 : (matrix == Matrix::bt709 ? 0.0722 : 0.0593);
  const double luma = full ? *pixel / 255.0 : (*pixel - 16) / 219.0;
  const double red = luma + 2 * (1 - kr) * (v - 128) / (full ? 255 : 224);
  const double blue = luma + 2 * (1 - kb) * (u - 128) / (full ? 255 : 224);
  Colour colour{red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue};
  for (double& channel : colour) channel = 255 * std::clamp(channel, 0.0, 1.0);
  return colour;
}

double worst_error(const ImageView& image, const Samples& converted) {
  double worst = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const auto [red, green, blue] = true_colour(image, x, y);
      const Rgba got = pixel_at(converted, x, y);
      worst = std::max({worst, std::abs(got.red - red), std::abs(got.green - green), std::abs(got.blue - blue)});
    }
  }
  return worst;
}

TEST(KernelOnHost, RoundsEveryFormatToTheNearestLevel) {
  for (const auto& picture : every_kind_of_picture()) {
    ImageView view = picture->view();
    view.width -= 6;  // So that rows have gaps to pack away.
    std::vector<uint8_t> staging(packed_size(samples_of(view)));
    std::vector<uint8_t> device(staging.size());
    const Samples on_device = pack_planes(samples_of(view), staging.data(), device.data());
    std::ranges::copy(staging, device.begin());
    EXPECT_LE(worst_error(view, on_device), 0.501) << "format " << static_cast<int>(view.format);
  }
}

TEST(Layout, CellsKeepTheirShapeStayInsideAndNeverOverlap) {
  for (const Box& area : {Box{0, 0, 1280, 720}, Box{10, 20, 400, 1500}}) {
    for (size_t count = 1; count <= 17; ++count) {
      const std::vector<Box> cells = grid(area, count, 1.5F, 4);
      ASSERT_EQ(cells.size(), count);
      for (size_t i = 0; i < count; ++i) {
        EXPECT_NEAR(cells[i].width / cells[i].height, 1.5, 1e-3);
        EXPECT_NEAR(intersection(cells[i], area).area() / cells[i].area(), 1, 1e-3);
        for (size_t j = 0; j < i; ++j) EXPECT_EQ(iou(cells[i], cells[j]), 0);
      }
    }
  }
  EXPECT_FLOAT_EQ(grid({0, 0, 600, 400}, 4, 1.5F, 0)[3].width, 300);
}

TEST(Motions, CalmJitterFollowJumpsAndKeepAShortTrail) {
  Motions motions;
  for (int frame = 0; frame < 90; ++frame) {
    const float side = frame % 2 == 0 ? 96 : 104;
    motions.update(std::array{Face{7, Box::around({10.0F * frame, 200}, side, side)}}, frame / 30.0);
  }
  EXPECT_NEAR(motions[7].box.width, 100, 1);
  EXPECT_NEAR(motions[7].trail.size(), 30 * kTrailSeconds, 1);
  motions.update(std::array{Face{7, {60, 0, 50, 50}}}, 3);
  EXPECT_EQ(motions[7].box.x, 60);
  EXPECT_EQ(motions[7].trail.size(), 1);
}

std::string pixels_of(Image rgb) { return {rgb.row(0), rgb.row(rgb.height())}; }

void expect_true_colours(Renderer& renderer) {
  GpuPicture on_gpu;
  for (const auto& picture : every_kind_of_picture()) {
    renderer.upload(picture, on_gpu);
    EXPECT_LE(worst_error(picture->view(), samples_of(on_gpu.texture()->read().view())), 1)
        << "format " << static_cast<int>(picture->format());
  }
}

TEST(OnGpu, TheShaderGivesTrueColours) {
  const GlContext context;
  Renderer renderer(RendererChoice::gl);
  expect_true_colours(renderer);
}

TEST(OnGpu, CudaGivesTrueColours) {
  const GlContext context;
  Renderer renderer(std::getenv("L1FACE_REQUIRE_CUDA") != nullptr ? RendererChoice::cuda : RendererChoice::automatic);
  if (!renderer.uses_cuda()) GTEST_SKIP() << "needs CUDA: " << renderer.why_not_cuda();
  expect_true_colours(renderer);
  EXPECT_TRUE(renderer.uses_cuda()) << renderer.why_not_cuda();
}

TEST(Letters, EveryLetterOfANameHasAShapeOfItsOwn) {
  const GlContext context;
  Lettering lettering;
  std::set<std::string> shapes;
  for (const Style style : {Style::body, Style::strong}) {
    for (const char* letter : {"e", "ë", "ł", "ễ", "Ж", "я", "李", "明", "さ", "😀"})
      EXPECT_TRUE(shapes.insert(pixels_of(lettering.texture(letter, style).read())).second) << letter;
  }
}

TEST(Letters, ArabicLettersAreJoined) {
  const GlContext context;
  Lettering lettering;
  const auto ink = [&](const char* words) { return pixels_of(lettering.texture(words, Style::body).read()); };
  EXPECT_EQ(ink("علي"), ink("\uFECB\uFEE0\uFEF2"));  // Its first, middle and last forms.
  EXPECT_NE(ink("علي"), ink("\uFEC9\uFEDD\uFEF1"));  // The forms that stand alone.
}

class OnScreen : public testing::Test, public Controls {
 protected:
  void SetUp() override {
    if (std::getenv("DISPLAY") == nullptr) GTEST_SKIP() << "needs a display; test_window.py gives it one";
  }

  std::shared_ptr<const Image> portrait(const std::string&) override { return nullptr; }
  std::shared_ptr<const Image> portrait(VisitId) override { return nullptr; }
  std::vector<std::string> names_with(const std::string&, size_t) override { return {}; }
  std::string enrol(Enrollee, const std::string&) override { return {}; }
  void reject_name(FaceId) override {}
  void set_false_alarm(float) override {}
  void set_paused(bool) override {}
  std::string save_screenshot(const Image&) override { return {}; }
};

TEST_F(OnScreen, NewLettersAreDrawnAsTheyCome) {
  Viewer viewer({RendererChoice::gl}, *this);
  std::set<std::string> pictures;
  for (const char* name : {"Ada", "李", "明", "Ж"})
    EXPECT_TRUE(pictures.insert(pixels_of(viewer.capture({.sources = {{.problem = name}}}))).second) << name;
}

TEST_F(OnScreen, NoDetailOfAHiddenFaceReachesAnyPixel) {
  const Box stranger{100, 100, 90, 120}, glimpse{-20, 250, 80, 80}, named{400, 100, 90, 120};
  Viewer viewer({RendererChoice::gl, true}, *this);
  // A flat picture, with one dot of detail.
  const auto pixels_with = [&](Point dot, Source::State state) {
    auto frame = std::make_shared<Image>(PixelFormat::grey, 640, 360);
    std::fill_n(frame->row(0), 640 * 360, 100);
    frame->row(static_cast<int>(dot.y))[static_cast<int>(dot.x)] = 160;  // Too little to move a mean.
    Source source{.state = state,
                  .frame = frame,
                  .faces = {{1, stranger}, {2, named, "Ada"}},
                  .masks = {{{70, 70, 150, 180}, glimpse}}};
    return pixels_of(viewer.capture({.sources = {source}}));
  };
  for (const auto state : {Source::State::live, Source::State::stalled}) {
    const std::string plain = pixels_with(stranger.centre(), state);
    for (const Point hidden : {Point{110, 200}, Point{80, 160}, Point{145, 240}, Point{5, 300}})
      EXPECT_TRUE(pixels_with(hidden, state) == plain) << hidden.x << ", " << hidden.y;
    EXPECT_FALSE(pixels_with({440, 120}, state) == plain);
  }
}

}  // namespace
}  // namespace l1face::render
