#include "engine/media/video/frame_skipper.h"

namespace l1face {
namespace {

/// No codec reorders more.
constexpr size_t kMostReordered = 17;

/// The two fields of an interlaced frame can come in two packets, of which the second would pass for a skipped frame.
bool is_interlaced(const AVCodecContext& codec) {
  return codec.field_order != AV_FIELD_PROGRESSIVE && codec.field_order != AV_FIELD_UNKNOWN;
}

}  // namespace

FrameSkipper::FrameSkipper(AVCodecContext& codec) : codec_(codec) {
  codec.opaque = picture_.get();
  codec.get_buffer2 = [](AVCodecContext* decoder, AVFrame* frame, int flags) {
    const int result = avcodec_default_get_buffer2(decoder, frame, flags);
    auto* picture = static_cast<AVFrame*>(decoder->opaque);
    av_frame_unref(picture);
    return result < 0 ? result : av_frame_ref(picture, frame);
  };
}

void FrameSkipper::prepare(const AVPacket& packet, bool may_skip) {
  note_last_packet();
  if ((packet.flags & AV_PKT_FLAG_KEY) != 0) decoded_.clear();  // The stamps may start over there.
  const bool is_plain = (packet.flags & (AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_CORRUPT)) == 0 && !is_interlaced(codec_);
  stamp_ = is_plain && codec_.has_b_frames > 0 ? packet.pts : AV_NOPTS_VALUE;
  codec_.skip_frame = may_skip && is_implied(stamp_) ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
}

void FrameSkipper::note_last_packet() {
  if (picture_->data[0] == nullptr) {
    if (codec_.skip_frame == AVDISCARD_NONREF) skipped_.insert(stamp_);
    return;
  }
  if (stamp_ != AV_NOPTS_VALUE) decoded_.insert_or_assign(stamp_, Outline(*picture_));
  if (decoded_.size() > kMostReordered) decoded_.erase(decoded_.begin());
  av_frame_unref(picture_.get());
}

bool FrameSkipper::is_implied(int64_t stamp) const {
  const auto after = decoded_.lower_bound(stamp);
  if (after == decoded_.begin() || after == decoded_.end() || after->first == stamp || skipped_.contains(stamp))
    return false;
  const auto before = std::prev(after);
  const double ticks = static_cast<double>(after->first) - static_cast<double>(before->first);
  return ticks * av_q2d(codec_.pkt_timebase) <= kLongestGap && !after->second.jumps_from(before->second);
}

std::vector<int64_t> FrameSkipper::take_between(int64_t before, int64_t after) {
  if (before >= after) return {};
  const auto first = skipped_.upper_bound(before), end = skipped_.lower_bound(after);
  std::vector<int64_t> stamps(first, end);
  skipped_.erase(first, end);
  return stamps;
}

}  // namespace l1face
