#include "tracking/evidence.h"

#include <algorithm>
#include <cmath>

#include "engine/core/vectors.h"

namespace l1face::tracking {
namespace {

/// Lower splits a track when its head turns or its light changes, and higher lets a dim face dissolve unnoticed.
constexpr float kGoodWorth = 0.3F;
/// One look can be a grimace, so those of so many seconds after the first good one stand beside it.
constexpr double kFoundingTime = 0.9;
constexpr float kLeastClarity = 0.05F;

}  // namespace

float Look::worth() const { return quality * std::max(clarity, kLeastClarity) + 1e-9F; }
bool Look::is_good() const { return worth() >= kGoodWorth; }

void Evidence::add(const Look& look) {
  ++count_;
  latest_ = look.embedding;
  best_quality_ = std::max(best_quality_, look.quality);
  if (!first_good_ && look.is_good()) first_good_ = look;
  best_.insert(std::ranges::lower_bound(best_, look.weight(), std::greater{}, &Look::weight), look);
  if (best_.size() > kKept) best_.pop_back();
  pool();
}

void Evidence::add_all(std::span<const Look> looks, int count) {
  const int before = count_;
  for (const Look& look : looks) add(look);
  count_ = before + count;
}

void Evidence::drop_after(double time) {
  std::vector<Look> kept = looks();
  if (!kept.empty()) time = std::max(time, kept.front().time);
  const auto dropped = static_cast<int>(std::erase_if(kept, [&](const Look& look) { return look.time > time; }));
  if (dropped == 0) return;
  Evidence earlier;
  earlier.add_all(kept, count_ - dropped);
  *this = std::move(earlier);
}

std::vector<Look> Evidence::looks() const {
  std::vector<Look> looks = best_;
  if (first_good_ && std::ranges::count(best_, first_good_->time, &Look::time) == 0) looks.push_back(*first_good_);
  std::ranges::sort(looks, {}, &Look::time);
  return looks;
}

float Evidence::best_worth() const {
  return best_.empty() ? 0 : std::ranges::max_element(best_, {}, &Look::worth)->worth();
}

void Evidence::pool() {
  pooled_.assign(latest_.size(), 0);
  float weights = 0, squared_weights = 0;
  clarity_ = 0;
  for (const Look& look : best_) {
    const float share = look.weight() / best_.front().weight();
    for (size_t i = 0; i < pooled_.size(); ++i) pooled_[i] += share * share * look.embedding[i];
    clarity_ += share * share * look.clarity;
    weights += share * share;
    squared_weights += share * share * share * share;
  }
  clarity_ /= weights;
  const float crossed = dot(pooled_, pooled_) - squared_weights;  // The sum over pairs of different looks.
  const float agreement = crossed / (weights * weights - squared_weights);
  uncertainty_ = best_.size() > 1 && agreement > 0 ? (1 - agreement) / agreement * squared_weights / (weights * weights)
                                                   : INFINITY;
  pooled_ = length_of(pooled_) < 1e-6 ? latest_ : unit_vector(pooled_);
}

float Evidence::similarity(std::span<const float> embedding) const {
  return std::max(dot(pooled_, embedding), dot(latest_, embedding));
}

float Evidence::similarity_to_past(const Look& look) const {
  float best = dot(first_good_.value().embedding, look.embedding);
  const double founded = std::min(first_good_->time + kFoundingTime, look.time - kFoundingTime);
  for (const Look& past : best_) {
    if (past.time < founded) best = std::max(best, dot(past.embedding, look.embedding));
  }
  return best;
}

}  // namespace l1face::tracking
