#include "engine/jobs/appearances.h"

#include <algorithm>

namespace l1face {

std::string who(const std::optional<std::string>& name, int64_t unknown) {
  return name ? *name : "unknown " + std::to_string(unknown);
}

void AppearanceLog::add(const FrameResult& result) {
  end_frame(result.time);
  for (const TrackedFace& face : result.faces) {
    auto [entry, is_new] = latest_.try_emplace({face.name, face.unknown});
    size_t& index = entry->second;
    if (is_new || result.time - appearances_[index].to > kMaxGapSeconds) {
      index = appearances_.size();
      appearances_.push_back({face.name, face.unknown, result.time, result.time, face.score});
    }
    appearances_[index].score = std::max(appearances_[index].score, face.score);
    on_screen_.push_back(index);
  }
}

std::vector<Appearance> AppearanceLog::finish(double end_time) {
  end_frame(end_time);
  return appearances_;
}

void AppearanceLog::end_frame(double time) {
  for (const size_t index : on_screen_) appearances_[index].to = time;
  on_screen_.clear();
}

}  // namespace l1face
