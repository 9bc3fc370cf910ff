// Which face pictures go into a report, since those of a large archive would make it too big to open.
#pragma once

#include <unordered_map>

#include <l1face/findings.h>

namespace l1face {

inline constexpr size_t kReportPictureBytes = 16 << 20;

class ReportPictures {
 public:
  /// Reads at most `budget` bytes of pictures, give or take one: people's portraits, then those of the strangers seen
  /// most, then stills of appearances. These are spread over the files, first over those that browsers seldom open.
  explicit ReportPictures(const Findings& findings, size_t budget = kReportPictureBytes);

  const std::vector<int64_t>& tracks() const { return tracks_; }
  /// The place of a track's picture in tracks(), counted from 1, or 0 if it has none there.
  size_t number(int64_t track) const;
  /// Whether the budget kept any picture out.
  bool incomplete() const { return incomplete_; }

 private:
  /// Returns false, and adds nothing, if `limit` bytes are already spent.
  bool add(const Findings& findings, int64_t track, size_t limit);
  bool add_portraits(const Findings& findings, bool named, size_t limit);
  bool add_stills(const Findings& findings, bool browsers_open, size_t limit);

  std::vector<int64_t> tracks_;
  std::unordered_map<int64_t, size_t> numbers_;
  size_t spent_ = 0;
  bool incomplete_ = false;
};

}  // namespace l1face
