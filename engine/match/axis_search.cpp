// Exact search for one query, which waits for memory and so reads as few slices of the axis codes as its ranking
// allows. The higher the score to beat, the looser a bound may be. Where no axis code prunes, the int8 scan takes over.
#include <array>

#include "engine/match/candidates.h"
#include "engine/match/search.h"
#include "engine/match/slice_choice.h"

namespace l1face::match {
namespace {

constexpr size_t kTileFaces = 1024;
/// The slices are chosen anew after this many faces at most. Choosing takes as long as scanning a hundred.
constexpr size_t kStretchFaces = 8 * kTileFaces;
/// A tile that lets more through ends its stretch.
constexpr size_t kMostPasses = kTileFaces / 4;
/// A face whose estimate comes this near the ranking, as a share of its loss term, may well enter it, and is scored at
/// once.
constexpr float kPromisingShare = 0.1F;

class AxisSearch {
 public:
  AxisSearch(const Store& store, const Batch& batch)
      : store_(store),
        axis_codes_(store.axis_codes()),
        batch_(batch),
        ranking_(batch.rankings[0]),
        query_(axis_codes_.prepare(batch.queries)),
        choice_(query_, store.width(), axis_codes_.slice_axes()),
        queue_(store) {}

  void run();

 private:
  struct Candidate {
    uint32_t face;
    float bound;
  };

  auto scorer() {
    return [this](Candidate candidate) { offer_face(store_, batch_.queries, candidate.face, ranking_); };
  }
  auto fetcher() {
    return [this](Candidate candidate) { queue_.push(candidate, scorer()); };
  }
  auto is_open() {
    return [this](Candidate candidate) { return candidate.bound >= ranking_.floor(); };
  }

  /// Returns how many faces passed. If those are too many, it takes none of them.
  size_t scan_tile(size_t slices, size_t first, size_t end) {
    const std::span bounds = std::span(bounds_).first(round_up(end - first, simd::kBlockFaces));
    axis_codes_.bound(query_, slices, first, bounds);
    queue_.drain(scorer());
    const size_t passes = store_.kernels().select(bounds.data(), bounds.size(), ranking_.floor(), positions_.data());
    if (passes > kMostPasses) return passes;
    for (const uint32_t position : std::span(positions_).first(passes)) {
      const Candidate candidate{static_cast<uint32_t>(first + position), bounds[position]};
      if (candidate.face >= end) break;
      if (candidate.bound - (1 - kPromisingShare) * axis_codes_.loss_term(query_, slices, candidate.face) >=
          ranking_.floor()) {
        fetcher()(candidate);
      } else {
        waiting_.push(candidate, is_open(), fetcher());
      }
    }
    return passes;
  }

  /// Returns where it stopped.
  size_t scan_stretch(size_t slices, size_t first, size_t end) {
    const float floor = ranking_.floor();
    size_t passes = 0;
    for (size_t tile = first; tile < end; tile += kTileFaces) {
      const size_t tile_end = std::min(tile + kTileFaces, end);
      const size_t more = scan_tile(slices, tile, tile_end);
      if (more > kMostPasses) {
        choice_.learn(slices, ranking_.floor(), more, tile_end - tile);
        return scan_bytes(tile, tile_end);
      }
      passes += more;
    }
    if (ranking_.floor() - floor < query_.score_spread)
      choice_.learn(slices, (floor + ranking_.floor()) / 2, passes, end - first);
    return end;
  }

  size_t scan_bytes(size_t first, size_t end) {
    search_bytes(store_, {batch_.queries, batch_.rankings, first, end, 0});
    return end;
  }

  const Store& store_;
  const AxisCodes& axis_codes_;
  const Batch& batch_;
  Ranking& ranking_;
  const AxisCodes::Query query_;
  SliceChoice choice_;
  FetchQueue<Candidate> queue_;
  WaitingList<Candidate> waiting_;
  alignas(kCacheLine) std::array<float, kTileFaces> bounds_;
  std::array<uint32_t, kTileFaces> positions_;
};

void AxisSearch::run() {
  const auto faces = static_cast<float>(batch_.end_face - batch_.first_face);
  for (size_t first = batch_.first_face; first < batch_.end_face;) {
    const size_t done = first - batch_.first_face;
    const size_t end = std::min(first + std::clamp(done, kTileFaces, kStretchFaces), batch_.end_face);
    const size_t slices = choice_.choose(ranking_.floor(), static_cast<float>(done) / faces);
    first = slices == SliceChoice::kNone || !ranking_.has_floor() ? scan_bytes(first, end)
                                                                  : scan_stretch(slices, first, end);
  }
  queue_.drain(scorer());
  waiting_.drain(is_open(), fetcher());
  queue_.drain(scorer());
}

}  // namespace

void search_axis_codes(const Store& store, const Batch& batch) { AxisSearch(store, batch).run(); }

}  // namespace l1face::match
