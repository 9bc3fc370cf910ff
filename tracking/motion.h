// A Kalman filter for a box that moves and grows at a nearly steady rate. Times are in seconds, so frames may come at
// any pace, and noise is in units of the box's size, so near and far faces behave alike.
#pragma once

#include <l1face/geometry.h>

namespace l1face::tracking {

class Motion {
 public:
  Motion(const Box& box, double time);

  Box predict(double time) const;
  /// The standard deviation of the predicted centre, in pixels.
  float uncertainty(double time) const;
  /// After a jerk the filter catches up at once, and after a gap it keeps the mean rate across the gap.
  void observe(const Box& box, double time);
  double last_seen() const { return time_; }

 private:
  /// The centre's x and y, the width and the height are independent, so four 2x2 filters do the work of an 8x8 one.
  struct Axis {
    void advance(float seconds, float acceleration);
    void correct(float measured, float noise);
    /// Advances and corrects, with more acceleration if the usual cannot explain the measurement.
    void follow(float measured, float noise, float seconds, float acceleration);

    float value = 0;
    float rate = 0;
    float value_variance = 0;
    float covariance = 0;
    float rate_variance = 0;
  };

  float size() const;

  std::array<Axis, 4> axes_;
  double time_;
};

}  // namespace l1face::tracking
