// Finds the view in which a face is upright. Detectors see tilted, sideways and upside-down faces, if less surely, but
// put the landmarks of a more upright one on them.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "engine/vision/detector.h"

namespace l1face {

/// Fainter than this, a detection is seldom a turned face. Lower costs eight small passes for each pattern that it lets
/// in.
inline constexpr float kHintScore = 0.25F;

/// In pixels. A smaller face is not recognised however well it is aligned.
inline constexpr float kSmallestToTurn = 30;
/// The least view that gives the best landmarks.
inline constexpr CloseUp kAligning{104, 160};
/// What it shows replaces a detection unless it scores this much lower.
inline constexpr float kAlignedScoreLoss = 0.1F;

/// `face` again, from a view turned by `roll`. Empty if it is not seen there.
std::optional<Face> look_again(Detector& detector, const SearchedPicture& image, const Face& face, CloseUp close_up,
                               float roll);
/// The better score of two closer looks.
float second_opinion(Detector& detector, const SearchedPicture& image, const Face& face);
/// The view in which it would be upright, as far as its landmarks tell.
float likely_roll(const Detector& detector, const Face& face);
/// Turns the view until the landmarks come out level in it. It costs nothing if they already do.
Face straighten(Detector& detector, const SearchedPicture& image, Face face);
/// Tries views all the way round, and straightens the best. Empty unless that is another than `face` has, and shows a
/// clear face which scores better.
std::optional<Face> find_turned(Detector& detector, const SearchedPicture& image, const Face& face);
/// The faces that the best `most` of some faint detections prove to be, in any direction but the level one. Those on or
/// beside a face that is `known` are passed over. `failed` hears of those that were tried in vain.
std::vector<Face> follow_hints(Detector& detector, const SearchedPicture& image, std::vector<Face> hints, size_t most,
                               std::span<const Face> known, const std::function<void(const Face&)>& failed = {});
/// Straightens, and then tries other views unless the face is plainly upright.
Face upright(Detector& detector, const SearchedPicture& image, const Face& face);

}  // namespace l1face
