#include "engine/match/query.h"

#include <array>
#include <cstring>
#include <future>

#include "engine/match/candidates.h"
#include "engine/match/normal_tail.h"
#include "engine/match/search.h"
#include "engine/match/unit_vector.h"
#include "simd/cpu.h"

namespace l1face::match {
namespace {

using std::to_string;

/// A smaller part is searched before a thread for it would have started.
constexpr size_t kMinFacesAThread = 8192;
/// From three queries on, reading the int8 values once for all beats reading axis codes for each.
constexpr size_t kMostLoneQueries = 2;

struct Request {
  const Store& store;
  Filter filter;
  std::span<const float> queries;
  size_t rows;
  size_t k;
  const SearchOptions& options;

  size_t faces() const { return filter.faces ? filter.faces->size() : store.size(); }
};

void score_each(const Batch& batch, std::span<const uint32_t> faces) {
  struct Candidate {
    uint32_t face;
  };
  const auto score = [&](Candidate candidate) {
    for (size_t q = 0; q < batch.rankings.size(); ++q) batch.offer(q, candidate.face);
  };
  FetchQueue<Candidate> queue(batch.store);
  for (size_t place = batch.first_face; place < batch.end_face; ++place) queue.push({faces[place]}, score);
  queue.drain(score);
}

void search(const Batch& batch, SearchMode mode) {
  if (batch.filter.codes) return search_bytes(batch);
  if (batch.filter.faces) return score_each(batch, *batch.filter.faces);
  if (mode == SearchMode::fast) return search_fast(batch);
  const std::optional<AxisCodes>& codes = batch.store.codes().axes();
  if (!codes || batch.rankings.size() > kMostLoneQueries) return search_bytes(batch);
  for (size_t q = 0; q < batch.rankings.size(); ++q) search_axis_codes(batch.only(q), *codes);
}

/// A score that somewhat more than k of `faces` would reach, if they were spread normally.
float likely_floor(UsualScores usual, size_t k, size_t faces) {
  const float share = (1.2F * static_cast<float>(k) + 70) / static_cast<float>(faces);
  return share < 0.5F ? usual.mean + deviations_for(share) * usual.spread : -INFINITY;
}

/// A ranking with many places rises slowly, and most of the faces that it takes in on the way are pushed out again. So
/// it starts at a guess, and only a query whose guess leaves places empty is searched again without. Returns how many
/// guesses were too high.
size_t search_from_guesses(Batch batch, float* units, const SearchOptions& options) {
  const size_t width = batch.store.width();
  std::array<float, Batch::kMaxQueries> guesses;
  const Basis& basis = batch.store.basis();
  basis.each_offset({units, batch.rankings.size() * width}, [&](size_t q, const float* offset) {
    guesses[q] = likely_floor(basis.usual_scores(batch.query(q), offset), batch.rankings[q].places(),
                              batch.end_face - batch.first_face);
    batch.rankings[q].restart(std::max(guesses[q], options.min_score));
  });
  search(batch, options.mode);
  size_t failed = 0;
  for (size_t q = 0; q < batch.rankings.size(); ++q) {
    if (batch.rankings[q].finish() || !(guesses[q] > options.min_score)) continue;
    std::memmove(units + failed * width, batch.query(q), width * sizeof(float));
    (batch.rankings[failed++] = batch.rankings[q]).restart(options.min_score);
  }
  batch.rankings = batch.rankings.first(failed);
  if (failed != 0) search(batch, options.mode);
  for (Ranking& ranking : batch.rankings) ranking.finish();
  return failed;
}

void search_part(const Request& request, size_t first_face, size_t end_face, float* scores, int64_t* ids) {
  const auto& [store, filter, queries, rows, k, options] = request;
  alignas(kCacheLine) std::array<float, Batch::kMaxValues> units;
  std::array<Ranking, Batch::kMaxQueries> rankings;
  const size_t most = std::min(Batch::kMaxQueries, Batch::kMaxValues / store.basis().axes());
  std::vector<std::vector<Match>> pools(k > Ranking::kMostOrdered ? std::min(most, rows) : 0);
  const bool may_guess =
      !pools.empty() && options.mode == SearchMode::exact && store.basis().is_principal() && !filter.ids;
  size_t failed = 0;
  for (size_t first = 0; first < rows; first += most) {
    const size_t count = std::min(most, rows - first);
    for (size_t i = 0, row = first; i < count; ++i, ++row) {
      normalise(store.kernels(), queries.subspan(row * store.dim(), store.dim()), &units[i * store.width()], "query",
                row);
      rankings[i] = {scores + row * k, ids + row * k, k, options.min_score, pools.empty() ? nullptr : &pools[i]};
    }
    const Batch batch{store,
                      filter,
                      units.data(),
                      std::span(rankings).first(count),
                      first_face,
                      end_face,
                      options.tile_bytes != 0 ? options.tile_bytes : simd::cpu().l1_bytes / 2};
    if (may_guess && 2 * failed <= first) {
      failed += search_from_guesses(batch, units.data(), options);
    } else {
      search(batch, options.mode);
      for (Ranking& ranking : batch.rankings) ranking.finish();
    }
  }
}

void search_in_parts(const Request& request, size_t parts, float* scores, int64_t* ids) {
  const size_t faces = request.faces();
  const size_t places = request.rows * request.k;
  std::vector<float> part_scores(parts * places);
  std::vector<int64_t> part_ids(parts * places);
  const auto start_of = [&](size_t part) {
    return part == parts ? faces : faces * part / parts / kPartFaces * kPartFaces;
  };
  const auto search_one = [&](size_t part) {
    search_part(request, start_of(part), start_of(part + 1), &part_scores[part * places], &part_ids[part * places]);
  };
  std::vector<std::future<void>> others;
  for (size_t part = 1; part < parts; ++part) others.push_back(std::async(std::launch::async, search_one, part));
  search_one(0);
  for (std::future<void>& other : others) other.get();

  std::vector<Match> pool;
  for (size_t first = 0; first < places; first += request.k) {
    Ranking merged(scores + first, ids + first, request.k, request.options.min_score, &pool);
    for (size_t part = 0; part < parts; ++part) {
      for (size_t i = part * places + first, end = i + request.k; i < end && part_ids[i] != Index::kNoId; ++i)
        merged.offer({part_ids[i], part_scores[i]});
    }
    merged.finish();
  }
}

Error wrong_dimension(const Store& store, size_t values) {
  return {Errc::dimension_mismatch, "got " + to_string(values) + " values, but each query needs " +
                                        to_string(store.dim()) + "; embed it with the model that filled the index"};
}

void check_min_score(float min_score) {
  if (std::isnan(min_score)) throw Error(Errc::invalid_argument, "the minimum score is NaN");
}

}  // namespace

void find_best(const Store& store, std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids,
               const SearchOptions& options) {
  const size_t rows = queries.size() / store.dim();
  if (rows * store.dim() != queries.size()) throw wrong_dimension(store, queries.size());
  if (options.threads < 1) throw Error(Errc::invalid_argument, "a search needs at least one thread");
  check_min_score(options.min_score);
  if (rows == 0) return;
  const size_t k = ids.size() / rows;
  if (k == 0 || ids.size() != k * rows || scores.size() != ids.size()) {
    throw Error(Errc::invalid_argument, "scores and ids each need k places a query, with k at least 1");
  }
  const Request request{store,  options.among ? Filter::among(store, *options.among, rows) : Filter(), queries, rows, k,
                        options};
  const size_t parts = std::min<size_t>(options.threads, request.faces() / kMinFacesAThread);
  if (parts > 1) return search_in_parts(request, parts, scores.data(), ids.data());
  search_part(request, 0, request.faces(), scores.data(), ids.data());
}

std::vector<Match> find_above(const Store& store, std::span<const float> query, float min_score) {
  if (query.size() != store.dim()) throw wrong_dimension(store, query.size());
  check_min_score(min_score);
  std::array<float, Index::kMaxDim> unit;
  normalise(store.kernels(), query, unit.data(), "query", 0);
  std::vector<Match> found;
  Ranking ranking(found, min_score);
  search({store, {}, unit.data(), {&ranking, 1}, 0, store.size(), 0}, SearchMode::exact);
  ranking.finish();
  return found;
}

}  // namespace l1face::match
