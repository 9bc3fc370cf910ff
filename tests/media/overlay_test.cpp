#include "engine/media/scaler.h"
#include "render/overlay/annotator.h"
#include "render/overlay/hiding.h"
#include "tests/media/media.h"

#include <set>

namespace l1face::test {
namespace {

TEST(Typesetter, DrawsOtherScriptsWithTheirOwnGlyphs) {
  Typesetter typesetter;
  // Characters that no font had would all come out as the same empty box.
  for (const auto& [a, b] : {std::pair{"é", "è"}, {"Ж", "Я"}, {"李", "王"}}) {
    EXPECT_GT(difference(typesetter.render(a, 24).view(), typesetter.render(b, 24).view()), 0) << a;
  }
  EXPECT_GT(typesetter.render("\xFF", 24).width(), 8);
}

TEST(Typesetter, JoinsArabicLetters) {
  Typesetter typesetter;
  EXPECT_LT(typesetter.render("ببب", 48).width(), 2 * typesetter.render("ب", 48).width());
}

TEST(Annotator, DrawsInThePersonsColourAndLeavesTheRest) {
  const Rgb colour = person_colour("Ada");
  Image canvas = convert_image(Image(PixelFormat::bgr, 1921, 1081).view(), PixelFormat::i420);
  const std::array<Annotation, 2> annotations{
      {{{400, 300, 200, 200}, "Ada", colour}, {{1900, -50, 90, 90}, std::string(300, 'x')}}};
  Annotator().draw(canvas, annotations);
  Image drawn = convert_image(canvas.view(), PixelFormat::rgb);
  const uint8_t* edge = drawn.row(400) + 3 * 400;
  EXPECT_NEAR(edge[0], colour.red, 25);
  EXPECT_NEAR(edge[1], colour.green, 25);
  EXPECT_NEAR(edge[2], colour.blue, 25);
  EXPECT_EQ(drawn.row(400)[3 * 500], 0);
}

TEST(Hiding, LeavesAFewFlatBlocksAndTheRestOfThePicture) {
  Image picture(PixelFormat::grey, 400, 400);
  const auto pattern = [](int x, int y) { return static_cast<uint8_t>(x * x + 7 * y); };
  for (int y = 0; y < 400; ++y) {
    for (int x = 0; x < 400; ++x) picture.row(y)[x] = pattern(x, y);
  }
  hide(picture, {.hidden = {{120, 125, 160, 150}, {362, -55, 96, 90}}, .clear = {{250, 180, 60, 60}}});
  std::set<uint8_t> shades;
  for (int y = 150; y < 250; ++y) shades.insert(picture.row(y) + 150, picture.row(y) + 250);
  EXPECT_LE(shades.size(), 25);
  EXPECT_EQ(picture.row(0)[398], picture.row(1)[399]);
  EXPECT_EQ(picture.row(200)[20], pattern(20, 200));
  for (int x = 250; x < 310; ++x) EXPECT_EQ(picture.row(200)[x], pattern(x, 200));
}

}  // namespace
}  // namespace l1face::test
