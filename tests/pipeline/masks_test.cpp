#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "engine/pipeline/mask_paths.h"

namespace l1face::test {
namespace {

using testing::IsEmpty;

constexpr int kFramesASecond = 25;

Box face_at(float x) { return Box::around({x, 200}, 80, 100); }
Head faint_at(float x) { return {face_at(x), 0, true}; }

/// The masks of each frame.
std::vector<std::vector<Box>> masks_over(int seconds, const std::function<std::vector<Head>(int frame)>& heads,
                                         int cut = 0) {
  std::vector<HeadFrame> frames(static_cast<size_t>(seconds * kFramesASecond));
  for (int i = 0; HeadFrame & frame : frames) {
    frame = {static_cast<double>(i) / kFramesASecond, i == cut, heads(i)};
    ++i;
  }
  std::vector<std::vector<Box>> masks(frames.size());
  for (const MaskPath& path : mask_paths(frames)) {
    for (size_t i = path.first; const Box& box : path.boxes) masks.at(i++).push_back(box);
  }
  return masks;
}

bool hides(std::span<const Box> masks, const Box& face) {
  return std::ranges::any_of(masks, [&](const Box& mask) {
    const auto offset = [](float a, float b, float half, float size) { return 2 * (std::abs(a - b) + half) / size; };
    return std::hypot(offset(mask.centre().x, face.centre().x, face.width / 2, mask.width),
                      offset(mask.centre().y, face.centre().y, face.height / 2, mask.height)) <= 1;
  });
}

TEST(Masks, AHeadStaysHiddenBetweenTwoFacesAndNotLongAfter) {
  const auto place = [](int frame) { return 200 + static_cast<float>(frame); };
  const auto masks = masks_over(10, [&](int frame) {
    if ((frame >= 25 && frame < 150) || frame >= 175) return std::vector<Head>();
    return std::vector<Head>{{face_at(place(frame)), frame < 25 ? 1 : 2}};
  });
  for (int frame = 0; frame < 180; ++frame) EXPECT_TRUE(hides(masks[frame], face_at(place(frame)))) << frame;
  EXPECT_THAT(masks[200], IsEmpty());
}

TEST(Masks, OnlyTheSameStrangerIsAwaitedForLong) {
  for (const int64_t later : {7, 8}) {
    const auto masks = masks_over(30, [&](int frame) {
      if (frame >= 25 && frame < 725) return std::vector<Head>();
      return std::vector<Head>{{face_at(200), frame < 25 ? 1 : 2, false, false, frame < 25 ? 7 : later}};
    });
    EXPECT_EQ(hides(masks[400], face_at(200)), later == 7);
  }
}

TEST(Masks, ACutEndsThem) {
  const auto heads = [](int frame) {
    return frame < 25 || frame >= 100 ? std::vector<Head>{{face_at(200), frame < 25 ? 1 : 2}} : std::vector<Head>();
  };
  EXPECT_THAT(masks_over(5, heads, 25)[25], IsEmpty());
}

TEST(Masks, AFaceIsHiddenAsItComesInAtTheEdge) {
  const auto place = [](int frame) { return 10 * static_cast<float>(frame - 25); };
  const auto masks = masks_over(
      2, [&](int frame) { return frame < 29 ? std::vector<Head>() : std::vector<Head>{{face_at(place(frame)), 1}}; });
  for (int frame = 22; frame < 29; ++frame) EXPECT_TRUE(hides(masks[frame], face_at(place(frame)))) << frame;
}

TEST(Masks, AreSteadierThanTheDetector) {
  const auto shaky = [](int frame) { return face_at(frame % 2 == 0 ? 195 : 205); };
  const auto masks = masks_over(2, [&](int frame) { return std::vector<Head>{{shaky(frame), 1}}; });
  for (int frame = 1; frame < 50; ++frame) {
    EXPECT_NEAR(masks[frame].at(0).x, masks[frame - 1].at(0).x, 0.5);
    EXPECT_TRUE(hides(masks[frame], shaky(frame)));
  }
}

TEST(Masks, AFaintFaceCountsUnlessItIsABlinkOrHasAName) {
  const auto masks = masks_over(4, [](int frame) {
    if (frame == 10 || (frame >= 40 && frame < 45)) return std::vector{faint_at(200)};
    if (frame < 70) return std::vector<Head>();
    return std::vector{frame < 90 ? Head{face_at(600), 1, false, true} : faint_at(600)};
  });
  EXPECT_THAT(masks[10], IsEmpty());
  EXPECT_TRUE(hides(masks[42], face_at(200)));
  EXPECT_THAT(masks[95], IsEmpty());
}

TEST(Masks, AKeptFaceIsClearExceptWhereAnotherIsSeen) {
  const Head kept{face_at(200), 1, false, true};
  EXPECT_EQ(masks_for(std::array{kept, faint_at(250)}).clear.at(0).width, 80);
  const Box clear = masks_for(std::array{kept, Head{face_at(260), 2}}).clear.at(0);
  EXPECT_EQ(std::pair(clear.x, clear.right()), std::pair(160.0F, 220.0F));
}

}  // namespace
}  // namespace l1face::test
