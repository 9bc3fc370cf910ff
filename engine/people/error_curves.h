// Draws what a calibration measured.
#pragma once

#include <string>

#include "engine/identity/likeness.h"
#include "engine/people/calibrate.h"

namespace l1face {

/// An SVG picture of both kinds of error against the threshold, with the thresholds of some gallery sizes marked.
std::string draw_error_curves(const PairScores& scores, const Likeness& likeness);

}  // namespace l1face
