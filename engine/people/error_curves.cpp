#include "engine/people/error_curves.h"

#include <fmt/format.h>

#include <cmath>

namespace l1face {
namespace {

constexpr double kWidth = 820;
constexpr double kHeight = 520;
constexpr double kLeft = 110;
constexpr double kRight = 790;
constexpr double kTop = 120;
constexpr double kBottom = 460;
constexpr int kSteps = 400;
constexpr std::string_view kInk = "#222";
constexpr std::string_view kMuted = "#666";
constexpr std::string_view kGrid = "#e4e4e4";
constexpr std::string_view kStrangerColour = "#d55e00";
constexpr std::string_view kMissColour = "#0072b2";

std::string power_of_ten(int exponent) {
  std::string digits = fmt::format("{:0<{}}", 1, 1 + exponent % 3);
  for (int i = 0; i < exponent / 3; ++i) digits += ",000";
  return digits;
}

/// Cosines across, and shares on a logarithmic scale upwards. It takes no user's text, so it escapes nothing.
class Chart {
 public:
  Chart(double lowest, double highest, int decades) : lowest_(lowest), highest_(highest), decades_(decades) {}

  void text(double x, double y, std::string_view words, std::string_view anchor, std::string_view colour = kMuted) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)"
                         "\n",
                         x, y, anchor, colour, words);
  }

  void axes() {
    for (int decade = 0; decade <= decades_; ++decade) {
      const double y = y_of(std::pow(10, -decade));
      path(fmt::format("M{} {:.1f}H{}", kLeft, y, kRight), kGrid, 1);
      text(kLeft - 8, y + 4, decade == 0 ? "all" : "1 in " + power_of_ten(decade), "end");
    }
    const double range = highest_ - lowest_;
    const double step = range > 0.4 ? 0.1 : 0.02;
    for (auto tick = std::lround(std::ceil(lowest_ / step)); static_cast<double>(tick) * step <= highest_; ++tick) {
      const double cosine = static_cast<double>(tick) * step;
      path(fmt::format("M{:.1f} {}V{}", x_of(cosine), kTop, kBottom), kGrid, 1);
      text(x_of(cosine), kBottom + 18, fmt::format("{:.2f}", cosine), "middle");
    }
    text((kLeft + kRight) / 2, kBottom + 42, "Threshold (cosine)", "middle");
  }

  void curve(const std::function<double(float)>& share_at, std::string_view colour) {
    std::string steps;
    for (int i = 0; i <= kSteps; ++i) {
      const double cosine = std::lerp(lowest_, highest_, static_cast<double>(i) / kSteps);
      const double y = y_of(share_at(static_cast<float>(cosine)));
      if (y <= kBottom) steps += fmt::format("{}{:.1f} {:.1f}", steps.empty() ? 'M' : 'L', x_of(cosine), y);
    }
    path(steps, colour, 2.5);
  }

  void mark(float cosine, std::string_view label) {
    if (cosine < lowest_ || cosine > highest_) return;
    path(fmt::format("M{:.1f} {}V{}", x_of(cosine), kTop - 6, kBottom), kMuted, 0.7);
    text(x_of(cosine), kTop - 10, label, "middle");
  }

  std::string svg() const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="sans-serif" font-size="13"><rect width="{0}" height="{1}" fill="#fff"/>)"
                       "\n{2}</svg>\n",
                       kWidth, kHeight, body_);
  }

 private:
  double x_of(double cosine) const { return std::lerp(kLeft, kRight, (cosine - lowest_) / (highest_ - lowest_)); }
  double y_of(double share) const { return kTop - (kBottom - kTop) * std::log10(std::max(share, 1e-30)) / decades_; }

  void path(std::string_view steps, std::string_view colour, double width) {
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"/>)"
                         "\n",
                         steps, colour, width);
  }

  double lowest_;
  double highest_;
  int decades_;
  std::string body_;
};

}  // namespace

std::string draw_error_curves(const PairScores& scores, const Likeness& likeness) {
  const auto threshold_for = [&](size_t templates) { return likeness.cosine_for(likeness.bar(templates)); };
  const int decades = Calibration::kFirstDecade + static_cast<int>(measurable_cosines(scores.people));
  Chart chart(scores.strangers.cosine_of_top(0.5), threshold_for(100'000'000), decades);
  chart.text(kLeft, 28, fmt::format("Errors among {} photos of {} people", scores.faces, scores.people), "start", kInk);
  chart.axes();
  chart.text(kLeft, kTop - 30, "The default threshold, by templates enrolled:", "start");
  for (const int exponent : {2, 4, 6}) {
    const auto templates = static_cast<size_t>(std::pow(10, exponent));
    chart.mark(threshold_for(templates), power_of_ten(exponent));
  }
  chart.text(kLeft, 54, "— pairs of different people that match", "start", kStrangerColour);
  chart.curve([&](float cosine) { return scores.strangers.share_from(cosine); }, kStrangerColour);
  if (!scores.same_person.empty()) {
    chart.text(kRight, 54, "— pairs of one person that do not match", "end", kMissColour);
    chart.curve([&](float cosine) { return 1 - scores.same_person.share_from(cosine); }, kMissColour);
  }
  return chart.svg();
}

}  // namespace l1face
