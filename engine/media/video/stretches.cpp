#include "engine/media/video/stretches.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/media/video/decoding.h"
#include "engine/media/video/steady_clock.h"

extern "C" {
#include <libavutil/murmur3.h>
}

namespace l1face {
namespace {

/// A stretch starts at the first key frame in each period of so many seconds. Shorter ones share a short video more
/// evenly among cores and lose less to a kill, but each pays for a search and for new looks at every face.
constexpr double kStretchSeconds = 15;
constexpr double kShortestStretch = 5;
/// From a key frame to its stretch's first frame. That much is decoded twice.
constexpr double kLongestOverlap = 2;
/// A frame is stored after at most this much of those that are shown after it.
constexpr double kLongestReordering = 1;
constexpr int64_t kPacketsAReport = 256;

class Digest {
 public:
  void add(const void* bytes, size_t size) {
    std::array<uint8_t, 16> sum{};
    av_murmur3_init_seeded(hash_.get(), value_);
    av_murmur3_update(hash_.get(), static_cast<const uint8_t*>(bytes), size);
    av_murmur3_final(hash_.get(), sum.data());
    std::memcpy(&value_, sum.data(), sizeof value_);
  }
  void add(std::initializer_list<int64_t> numbers) { add(numbers.begin(), numbers.size() * sizeof(int64_t)); }
  uint64_t value() const { return value_; }

 private:
  std::unique_ptr<AVMurMur3, void (*)(void*)> hash_{av_murmur3_alloc(), av_free};
  uint64_t value_ = 0;
};

Digest digest_of_header(const AVStream& stream) {
  Digest digest;
  const Orientation turn = orientation_of(stream);
  digest.add({stream.codecpar->codec_id, stream.codecpar->width, stream.sample_aspect_ratio.num,
              stream.sample_aspect_ratio.den, turn.transpose, turn.mirror_x, turn.mirror_y});
  return digest;
}

/// Where frames are left out, a stretch cannot know whether its key frame's period has had one, and takes the next.
double first_time_after(double key, double fps) {
  return fps > 0 ? (std::floor((key + kRoundingSeconds) * fps) + 1) / fps : key;
}

/// A recording that may grow is read from its start, by which it will be known again.
Demuxer open_for_planning(const std::filesystem::path& file, double from) {
  Demuxer demuxer(file, from);
  return demuxer.skipped_start() && !demuxer.states_length() ? Demuxer(file) : std::move(demuxer);
}

class Planner {
 public:
  Planner(const std::filesystem::path& file, const ReadOptions& whole, std::span<const Opening> earlier)
      : whole_(whole),
        earlier_(earlier),
        demuxer_(open_for_planning(file, earlier.empty() ? whole.from : 0)),
        stream_(video_stream(demuxer_, file)),
        digest_(digest_of_header(stream_)),
        plan_{{{whole}}} {}

  VideoPlan run(const ProgressSink& progress) {
    const int64_t known = earlier_.empty() ? 0 : std::ranges::max(earlier_, {}, &Opening::packets).packets;
    const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
    Opening read;
    const auto wants_more = [&] { return latest_ < whole_.to + kLongestReordering || read.packets <= known; };
    while (wants_more() && demuxer_.read(stream_, *packet)) {
      if (progress && read.packets % kPacketsAReport == 0) progress(0);
      if (std::ranges::count(earlier_, read) > 0) plan_.continues.push_back(read);
      if (!demuxer_.skipped_start()) plan_.opening = read;
      digest_.add(packet->data, packet->size);
      digest_.add({packet->pts});
      read = {read.packets + 1, digest_.value()};
      take(*packet);
    }
    const double last_length = std::min(latest_, whole_.to) - plan_.stretches.back().read.from;
    if (plan_.stretches.size() > 1 && is_steady_ && last_length < kShortestStretch) {
      plan_.stretches.pop_back();
      plan_.stretches.back().read.to = whole_.to;
      plan_.stretches.back().read.overlaps = false;
    }
    plan_.may_grow = !demuxer_.states_length() || (wants_more() ? demuxer_.ended_early() : !plan_.continues.empty());
    return std::move(plan_);
  }

 private:
  void take(const AVPacket& packet) {
    if (latest_ < whole_.to) plan_.stretches.back().bytes += packet.size;
    // A stretch reads on a little way into the next.
    if (plan_.stretches.size() > 1 && latest_ < plan_.stretches.back().read.from + kLongestReordering)
      plan_.stretches.end()[-2].digest = digest_.value();
    const double time = demuxer_.seconds(stream_, packet.pts);
    is_steady_ = is_steady_ && packet.pts != AV_NOPTS_VALUE && time > latest_ - kLongestReordering &&
                 (time < latest_ + kMostStepAhead || std::isinf(latest_));
    if (!is_steady_) return;
    const bool is_key = (packet.flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT)) == AV_PKT_FLAG_KEY && time > latest_;
    latest_ = std::max(latest_, time);
    Stretch& current = plan_.stretches.back();
    const double period = std::floor(current.read.from / kStretchSeconds);
    const double seam = first_time_after(time, whole_.fps);
    if (!is_key || time < std::max((period + 1) * kStretchSeconds, current.read.from + kShortestStretch) ||
        seam > time + kLongestOverlap || seam >= whole_.to)
      return;
    current.read.to = seam;
    current.read.overlaps = true;
    ReadOptions next = whole_;
    next.from = seam;
    next.key = demuxer_.place_of(stream_, packet);
    plan_.stretches.push_back({next});
  }

  ReadOptions whole_;
  std::span<const Opening> earlier_;
  Demuxer demuxer_;
  AVStream& stream_;
  Digest digest_;
  VideoPlan plan_;
  double latest_ = -INFINITY;
  bool is_steady_ = true;
};

}  // namespace

VideoPlan plan_video(const std::filesystem::path& file, const ReadOptions& whole, std::span<const Opening> earlier,
                     const ProgressSink& progress) {
  // Most clips are spared a second opening.
  if (earlier.empty() && Demuxer::is_finished_within(file, kStretchSeconds + kShortestStretch)) return {{{whole}}};
  return Planner(file, whole, earlier).run(progress);
}

}  // namespace l1face
