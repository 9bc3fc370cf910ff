// What scanning one file finds. It names nobody, so it stays true when the gallery changes.
#pragma once

#include <functional>
#include <string_view>

#include "engine/gallery/gallery_database.h"
#include "engine/identity/grouping.h"
#include "engine/identity/track_linker.h"
#include "engine/storage/spool.h"

namespace l1face {

/// Someone who is out of sight for no longer than this has not left.
inline constexpr double kMaxGapSeconds = 0.5;
inline constexpr Span kWholeFile{0, 1e9};

inline bool overlap(const Span& a, const Span& b) { return a.from <= b.to && b.from <= a.to; }
/// Whether there are any, and each runs forwards between finite times.
bool are_sound(std::span<const Span> spans);
/// A photo counts as one.
inline double seconds_in(const Span& span) { return span.to == 0 ? 1 : span.to - span.from; }

/// What the user has said of a face. Of two that disagree, the one of the later change holds.
struct Decision {
  /// An index keeps these numbers.
  enum class Kind {
    is_person,      ///< `other` is one of their lasting ids.
    is_not_person,  ///< The same.
    is_no_face,
    is_stranger,  ///< `other` is their number.
    is_erased,
    is_enrolled,  ///< `other` is the start of the source of the template that was made from it.
    is_cover,     ///< Of the person with the lasting id `other`.
    is_face,      ///< It has a track in every scan.
    is_apart,     ///< The same, for the part of a track within `span`.
    is_masked,    ///< In a blurred copy, within `span`. These two are bound to no track.
    is_unmasked,
  };

  Kind kind = Kind::is_person;
  int64_t other = 0;
  Span span = kWholeFile;  ///< It holds for those of a track's spans that this overlaps.
  int64_t change = 0;      ///< The same for all that were made in one step, and for their copies.

  bool makes_a_track() const { return kind == Kind::is_face || kind == Kind::is_apart; }
  bool is_about_masks() const { return kind == Kind::is_masked || kind == Kind::is_unmasked; }
};

struct SpooledCrop {
  Spool::Piece jpeg;
  Landmarks landmarks;
};

/// Those of a track for which an index keeps none, as version 1 never does.
TrackTraits usual_traits(float quality);

struct TrackRecord {
  int64_t id = 0;             ///< In a scan index.
  int64_t number = 0;         ///< In its file.
  std::vector<Span> spans;    ///< At least one, in order.
  std::vector<float> vector;  ///< Its pooled embedding.
  float quality = 0;
  TrackTraits traits;
  bool is_doubtful = false;         ///< If so, it counts only with a name, and is in no group.
  int64_t group = 0;                ///< Its number as a stranger, once it has been grouped.
  bool is_exemplar = false;         ///< Whether it is one of those that stand for that group.
  std::optional<SpooledCrop> crop;  ///< Only until it is stored.
  std::vector<Decision> decisions;  ///< In order. Only once it is stored.

  Span extent() const { return {spans.front().from, spans.back().to}; }
};

struct ScanSummary {
  bool is_photo = false;  ///< A photo is one frame, at time 0.
  double duration = 0;    ///< When the last frame that was read goes off.
  std::string damage;     ///< If part of the file could not be read: where, without the file's name.
};

struct StoredBox {
  int64_t track = 0;  ///< Its number, or 0 for a doubtful detection.
  Box box;
  bool is_guess = false;  ///< The face was not seen in this frame, but may be there.
};

struct StoredFrame {
  int64_t number = 0;
  double time = 0;
  std::vector<StoredBox> boxes;
  bool is_cut = false;  ///< Kept only for hiding.
};

using FrameSink = std::function<void(const StoredFrame&)>;

struct ScanRecord {
  ScanSummary summary;
  std::vector<TrackRecord> tracks;   ///< By number.
  std::vector<Spool::Piece> frames;  ///< Runs of frames, from pack_frame().
  Spool spool;
  std::string key;  ///< The file's picture_key(), if reading it has given that on the way.

  void replay(const FrameSink& sink) const;
};

/// A run of frames ends once it has so many.
inline constexpr size_t kFrameRunBytes = 64 << 10;

/// Appends a frame as docs/formats.md lays it out.
void pack_frame(const StoredFrame& frame, std::string& bytes);
/// Calls `sink` for each frame. Returns false if `bytes` is cut short.
bool unpack_frames(std::string_view bytes, const FrameSink& sink);

}  // namespace l1face
