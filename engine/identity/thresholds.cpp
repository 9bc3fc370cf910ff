#include "engine/identity/thresholds.h"

#include <algorithm>
#include <cmath>

#include "engine/core/vectors.h"
#include "models/pack_file.h"

namespace l1face {
namespace {

/// The share of a sphere within an angle of a point goes as a power of the angle's sine. So on this scale, each
/// tenfold rarer match is about the same step further, whatever the embedder, and no step reaches a cosine of 1.
double depth_of(double cosine) { return -std::log1p(-cosine * cosine); }
double cosine_at(double depth) { return std::sqrt(-std::expm1(-std::max(depth, 0.0))); }

/// The cosine that 1 in 10^decades pairs of strangers reach.
double stranger_cosine(const Calibration& calibration, double decades) {
  const std::vector<float>& cosines = calibration.cosines;
  const double place = decades - Calibration::kFirstDecade;
  const size_t last = cosines.size() - 1;
  const auto along = [&](size_t from, size_t to) {
    const double share = (place - static_cast<double>(from)) / static_cast<double>(to - from);
    return cosine_at(std::lerp(depth_of(cosines[from]), depth_of(cosines[to]), share));
  };
  // The last step rests on the fewest pairs, so the tail's slope comes from the last two.
  if (place >= static_cast<double>(last)) return along(last - std::min<size_t>(last, 2), last);
  const auto step = static_cast<size_t>(std::max(place, 0.0));
  return along(step, step + 1);
}

/// Of strangers' cosines after Fisher's transform, atanh, which makes them nearly normal.
struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// How many deviations above the mean each of a calibration's cosines lies. The tail is heavier than a normal one
/// (2.33, 3.09, 3.72, 4.26), because some people do look alike. These cover the heavier of the two that we measured.
constexpr std::array kTailDeviations{2.5, 3.45, 4.35, 5.3};

/// Pair thresholds pass about 1 in 100 pairs of strangers. A high one means that all faces share a direction, rather
/// than that they spread widely.
Spread spread_from_pair_threshold(float pair_threshold) {
  constexpr double kPairDeviations = 2.4;
  constexpr double kWidestDeviation = 0.13;
  const double pair = std::atanh(pair_threshold);
  const double deviation = std::min(pair / kPairDeviations, kWidestDeviation);
  return {pair - kPairDeviations * deviation, deviation};
}

/// Requires: three people or more.
Spread spread_among(const Roster::Sample& people) {
  std::vector<std::vector<float>> units;
  std::vector<float> values;
  for (const auto& [id, vector] : people) {
    std::vector<float> unit = unit_vector(vector);
    for (const auto& other : units) values.push_back(std::atanh(std::clamp(dot(unit, other), -0.999F, 0.999F)));
    units.push_back(std::move(unit));
  }
  // Quantiles, since one person who is enrolled under two names would swamp a variance.
  const auto quantile = [&](double share) {
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return static_cast<double>(*place);
  };
  constexpr double kShareBelowOneDeviation = 0.8413;
  const double median = quantile(0.5);
  return {median, quantile(kShareBelowOneDeviation) - median};
}

Calibration estimate(float pair_threshold, const Roster& roster) {
  constexpr double kPeopleForHalfTrust = 30;
  Spread spread = spread_from_pair_threshold(pair_threshold);
  if (const Roster::Sample sample = roster.sample(); sample.size() >= 3) {
    const Spread seen = spread_among(sample);
    const auto people = static_cast<double>(sample.size());
    const double trust = people / (people + kPeopleForHalfTrust);
    spread = {std::lerp(spread.mean, seen.mean, trust), std::lerp(spread.deviation, seen.deviation, trust)};
  }
  Calibration calibration{.origin = "an estimate, until the pack is calibrated"};
  for (const double deviations : kTailDeviations) {
    const double cosine = std::tanh(std::max(spread.mean, 0.0) + deviations * spread.deviation);
    calibration.cosines.push_back(static_cast<float>(cosine));
  }
  return calibration;
}

/// How far above its mean this share of a normal distribution lies, by Tukey's approximation.
double deviations_for(double share) { return 4.91 * (std::pow(1 - share, 0.14) - std::pow(share, 0.14)); }

}  // namespace

void extend_tail(Calibration& calibration, float median) {
  std::vector<float>& cosines = calibration.cosines;
  const double deviation = (std::atanh(cosines.at(0)) - std::atanh(median)) / kTailDeviations.front();
  for (size_t i = cosines.size(); i < kTailDeviations.size(); ++i) {
    const double step = (kTailDeviations[i] - kTailDeviations[i - 1]) * deviation;
    cosines.push_back(static_cast<float>(std::tanh(std::atanh(cosines.back()) + step)));
  }
}

Thresholds::Thresholds(Calibration calibration, float pair_threshold)
    : calibration_(std::move(calibration)), pair_threshold_(pair_threshold) {
  if (calibration_.cosines.size() < Calibration::kMinCosines) {
    throw Error(Errc::invalid_argument, "a calibration needs at least two cosines");
  }
}

Thresholds::Thresholds(const Pack& pack, const Roster& roster) : pair_threshold_(pack.pair_threshold) {
  const auto measured = pack.calibration ? pack.calibration : builtin_calibration(pack.embedder.file.sha256);
  is_estimate_ = !measured;
  calibration_ = measured ? *measured : estimate(pair_threshold_, roster);
}

float Thresholds::for_templates(size_t templates, float false_alarm) const {
  NamingOptions{false_alarm}.check();
  const auto chances = static_cast<double>(std::max<size_t>(templates, 1));
  const double share_of_pairs = -std::expm1(std::log1p(-static_cast<double>(false_alarm)) / chances);
  return std::max(pair_threshold_, static_cast<float>(stranger_cosine(calibration_, -std::log10(share_of_pairs))));
}

size_t Thresholds::chances_in(const Roster& roster) const {
  /// Of the way from the pair threshold to 1. Two photos of one person seldom get further, and two crops of one do.
  constexpr float kRepeatShare = 0.8F;
  return roster.size_without_repeats(std::lerp(pair_threshold_, 1.0F, kRepeatShare));
}

float Thresholds::reached_by(double share) const {
  const double decades = -std::log10(share);
  if (decades >= Calibration::kFirstDecade) return static_cast<float>(stranger_cosine(calibration_, decades));
  // Nearer the middle, Fisher's transform of the cosines is normal, through the calibration's first two.
  const double first = deviations_for(1e-2);
  const double along = (deviations_for(share) - first) / (deviations_for(1e-3) - first);
  return static_cast<float>(
      std::tanh(std::lerp(std::atanh(calibration_.cosines[0]), std::atanh(calibration_.cosines[1]), along)));
}

void NamingOptions::check() const {
  if (const bool is_share = false_alarm > 0 && false_alarm < 1; !is_share)
    throw Error(Errc::invalid_argument, "the false-alarm share must lie above 0 and below 1");
  if (!(std::abs(threshold.value_or(0)) <= 1))
    throw Error(Errc::invalid_argument, "a threshold is a cosine, from -1 to 1");
}

float same_face_threshold(const Pack& pack) {
  constexpr float kOneInAHundred = 0.01F;
  return Thresholds(pack, Roster(Index::kMinDim)).for_templates(kRememberedTracks, kOneInAHundred);
}

}  // namespace l1face
