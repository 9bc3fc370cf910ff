#include "tracking/motion.h"

#include <algorithm>
#include <cmath>

namespace l1face::tracking {
namespace {

// In box sizes and seconds, for the centre's x and y, the width and the height.
constexpr std::array kMeasurementNoise{0.04F, 0.04F, 0.12F, 0.12F};
constexpr std::array kAcceleration{1.5F, 1.0F, 0.3F, 0.3F};
constexpr std::array kFirstRate{2.0F, 2.0F, 0.3F, 0.3F};

constexpr float kJerkDeviations = 3;
constexpr float kHardestJerk = 4;  // As a multiple of the usual acceleration.
constexpr float kGapSeconds = 0.25F;

std::array<float, 4> measure(const Box& box) { return {box.centre().x, box.centre().y, box.width, box.height}; }

float square(float value) { return value * value; }

}  // namespace

// The rate takes a random walk, so one long step equals many short ones.
void Motion::Axis::advance(float seconds, float acceleration) {
  const float noise = square(acceleration) * seconds;
  value += rate * seconds;
  value_variance += seconds * (2 * covariance + seconds * (rate_variance + noise / 3));
  covariance += seconds * (rate_variance + noise / 2);
  rate_variance += noise;
}

void Motion::Axis::correct(float measured, float noise) {
  const float total = value_variance + square(noise);
  const float surprise = measured - value;
  value += value_variance / total * surprise;
  rate += covariance / total * surprise;
  rate_variance -= covariance * covariance / total;
  covariance *= square(noise) / total;
  value_variance *= square(noise) / total;
}

void Motion::Axis::follow(float measured, float noise, float seconds, float acceleration) {
  Axis expected = *this;
  expected.advance(seconds, acceleration);
  const float surprise = square(measured - expected.value) / (expected.value_variance + square(noise));
  const float before = value;
  advance(seconds, acceleration * std::clamp(surprise / square(kJerkDeviations), 1.0F, kHardestJerk));
  correct(measured, noise);
  // The filter takes a miss after a gap for steady acceleration, and overshoots. A straight path is the safer guess.
  if (seconds > kGapSeconds) rate = (value - before) / seconds;
}

Motion::Motion(const Box& box, double time) : time_(time) {
  for (size_t i = 0; i < axes_.size(); ++i) axes_[i].value = measure(box)[i];
  for (size_t i = 0; i < axes_.size(); ++i) {
    axes_[i].value_variance = square(kMeasurementNoise[i] * size());
    axes_[i].rate_variance = square(kFirstRate[i] * size());
  }
}

float Motion::size() const { return std::sqrt(std::max(axes_[2].value * axes_[3].value, 1e-6F)); }

Box Motion::predict(double time) const {
  const auto seconds = static_cast<float>(time - time_);
  const auto at = [&](size_t i) { return axes_[i].value + axes_[i].rate * seconds; };
  const auto side = [&](size_t i) { return std::max(at(i), axes_[i].value / 2); };
  return Box::around({at(0), at(1)}, side(2), side(3));
}

float Motion::uncertainty(double time) const {
  Axis x = axes_[0];
  x.advance(static_cast<float>(std::max(time - time_, 0.0)), kAcceleration[0] * size());
  return std::sqrt(x.value_variance);
}

void Motion::observe(const Box& box, double time) {
  const float scale = size();
  const auto seconds = static_cast<float>(std::max(time - time_, 0.0));
  for (size_t i = 0; i < axes_.size(); ++i)
    axes_[i].follow(measure(box)[i], kMeasurementNoise[i] * scale, seconds, kAcceleration[i] * scale);
  time_ = time;
}

}  // namespace l1face::tracking
