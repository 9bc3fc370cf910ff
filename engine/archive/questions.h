// Answers from a catalogue.
#pragma once

#include <l1face/archive_options.h>
#include <l1face/findings.h>

#include "engine/archive/catalogue.h"
#include "engine/archive/file_lists.h"
#include "engine/archive/selection.h"
#include "engine/people/admission.h"

namespace l1face {

/// Joins one subject's segments that touch or nearly do, and puts all in the order of their starts: of those that start
/// together, names first.
void join_segments(std::vector<Segment>& segments, std::span<const Subject> subjects);

Appearance appearance_of(const std::filesystem::path& file, const Segment& segment, std::span<const Subject> subjects);

/// The fingerprints of all scans in which they may appear. Empty if that is any.
std::optional<std::unordered_set<std::string>> fingerprints_with(Catalogue& catalogue, const Selection& wanted);
/// Without its functions and failures.
Findings findings_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                     const ProgressSink& progress);
/// The same rows. It reads no further than the page needs.
std::vector<Appearance> appearances_in(Catalogue& catalogue, std::span<const ListedFile> files, const Selection& wanted,
                                       const Page& page, const ProgressSink& progress);
void replay_scan(Catalogue& catalogue, int64_t scan, const Selection& wanted,
                 const std::function<void(const FrameResult&)>& sink);

/// The appearances of the face with this embedding, as those of one subject called `label`.
Findings find_face(ScanIndex& index, const Pack& pack, std::span<const float> face, float clarity,
                   const std::string& label, const FindOptions& options);

/// Of a group's best tracks, so many are looked at for the few that are enrolled: some may prove too small.
inline constexpr size_t kTracksToOffer = 4 * kMaxTemplatesASource;

/// Adds the track with this number, unless it is gone.
void add_sample(Catalogue& catalogue, int64_t scan, int64_t number, Candidate& candidate);
/// The best tracks of a group, for enrolling as `person`, who may be new. Those that bear another name are left out,
/// unless all do. Throws Errc::not_found if there is no such group.
Candidate stranger_to_enroll(Catalogue& catalogue, int64_t group, int64_t person);

}  // namespace l1face
