#include "engine/archive/reading/stretch_record.h"

#include "engine/core/sha256.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {

/// A history as it travels: evidence is made again from its looks.
struct PackedHistory {
  double first_seen = 0;
  double last_seen = 0;
  int strong_sightings = 0;
  int looks_as_face = 0;
  int look_count = 0;
  std::vector<tracking::Look> looks;
  std::optional<TrackEnds> ends;
};

// Each of these lists its fields once, for a Packer and for an Unpacker.

void look_fields(auto& io, auto& look) { io(look.embedding, look.quality, look.clarity, look.time, look.length); }

void history_fields(auto& io, auto& history) {
  io(history.first_seen, history.last_seen, history.strong_sightings, history.looks_as_face, history.look_count);
  io.each(history.looks, [&](auto& look) { look_fields(io, look); });
  io.maybe(history.ends, io);
}

void seam_fields(auto& io, auto& seam) {
  io(seam.frame.number, seam.frame.time, seam.width, seam.height);
  io.each(seam.frame.boxes, [&](auto& box) { io(box.track, box.box, box.is_guess); });
}

/// `piece` packs or unpacks what lies in the spool.
void stretch_fields(auto& io, auto& stretch, auto& histories, auto piece) {
  auto& record = stretch.record;
  io(record.summary.is_photo, record.summary.duration, record.summary.damage, record.key);
  io.each(record.frames, piece);
  io.each(record.tracks, [&](auto& track) {
    io(track.number, track.spans, track.vector, track.quality, track.is_doubtful, track.traits.clarity,
       track.traits.has_clear_face, track.traits.forerunner);
    io.maybe(track.crop, [&](auto& crop) {
      piece(crop.jpeg);
      io(crop.landmarks);
    });
  });
  io.each(histories, [&](auto& history) { history_fields(io, history); });
  for (auto* seam : {&stretch.start, &stretch.end}) io.maybe(*seam, [&](auto& it) { seam_fields(io, it); });
}

constexpr size_t kChecksumLength = 16;

std::string checksum_of(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.finish().substr(0, kChecksumLength);
}

}  // namespace

std::string pack_stretch(const StretchRecord& stretch) {
  std::vector<PackedHistory> histories;
  histories.reserve(stretch.histories.size());
  for (const auto& [state, ends] : stretch.histories) {
    histories.push_back({state.first_seen, state.last_seen, state.strong_sightings, state.looks_as_face,
                         state.evidence.count(), state.evidence.looks(), ends});
  }
  Packer packer;
  stretch_fields(packer, stretch, histories, [&](Spool::Piece piece) { packer(stretch.record.spool.read(piece)); });
  return checksum_of(packer.bytes) + packer.bytes;
}

std::optional<StretchRecord> unpack_stretch(std::string_view bytes, size_t dim) {
  if (bytes.size() < kChecksumLength || !bytes.starts_with(checksum_of(bytes.substr(kChecksumLength))))
    return std::nullopt;
  Unpacker unpacker(bytes.substr(kChecksumLength));
  StretchRecord stretch;
  std::vector<PackedHistory> histories;
  stretch_fields(unpacker, stretch, histories, [&](Spool::Piece& piece) {
    std::string content;
    unpacker(content);
    piece = stretch.record.spool.append(content);
  });
  const std::vector<TrackRecord>& tracks = stretch.record.tracks;
  const auto is_sound = [&](const TrackRecord& track) { return track.vector.size() == dim && are_sound(track.spans); };
  if (!unpacker.took_all() || !std::ranges::all_of(tracks, is_sound) ||
      histories.size() != (stretch.start || stretch.end ? tracks.size() : 0))
    return std::nullopt;
  for (const PackedHistory& packed : histories) {
    const auto fits = [&](const tracking::Look& look) { return look.embedding.size() == dim; };
    if (packed.looks.empty() || !std::ranges::all_of(packed.looks, fits)) return std::nullopt;
    TrackState state{tracks[stretch.histories.size()].number, packed.first_seen, packed.last_seen,
                     packed.strong_sightings, packed.looks_as_face};
    state.evidence.add_all(packed.looks, packed.look_count);
    stretch.histories.push_back({std::move(state), packed.ends});
  }
  return stretch;
}

}  // namespace l1face
