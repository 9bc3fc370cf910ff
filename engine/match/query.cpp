#include "engine/match/query.h"

#include <array>
#include <future>

#include "engine/match/search.h"
#include "engine/match/unit_vector.h"
#include "simd/cpu.h"

namespace l1face::match {
namespace {

using std::to_string;

/// A smaller part is searched before a thread for it would have started.
constexpr size_t kMinFacesAThread = 8192;

struct Request {
  const Store& store;
  std::span<const float> queries;
  size_t rows;
  size_t k;
  const SearchOptions& options;
};

/// From three queries on, reading the int8 values once for all beats reading axis codes for each.
constexpr size_t kMostLoneQueries = 2;

void search_exact(const Store& store, const Batch& batch) {
  if (!store.basis().is_principal() || batch.rankings.size() > kMostLoneQueries) return search_bytes(store, batch);
  for (size_t q = 0; q < batch.rankings.size(); ++q) {
    search_axis_codes(
        store, {batch.queries + q * store.width(), batch.rankings.subspan(q, 1), batch.first_face, batch.end_face, 0});
  }
}

void search_part(const Request& request, size_t first_face, size_t end_face, float* scores, int64_t* ids) {
  const auto& [store, queries, rows, k, options] = request;
  alignas(kCacheLine) std::array<float, Batch::kMaxValues> units;
  std::array<Ranking, Batch::kMaxQueries> rankings;
  const size_t most = std::min(Batch::kMaxQueries, Batch::kMaxValues / round_up(store.width(), Basis::kStep));
  for (size_t first = 0; first < rows; first += most) {
    const size_t count = std::min(most, rows - first);
    for (size_t i = 0, row = first; i < count; ++i, ++row) {
      normalise(store.kernels(), queries.subspan(row * store.dim(), store.dim()), &units[i * store.width()], "query",
                row);
      rankings[i] = {scores + row * k, ids + row * k, k, options.min_score};
    }
    const Batch batch{units.data(), std::span(rankings).first(count), first_face, end_face,
                      options.tile_bytes != 0 ? options.tile_bytes : simd::cpu().l1_bytes / 2};
    (options.mode == SearchMode::fast ? search_fast : search_exact)(store, batch);
  }
}

void search_in_parts(const Request& request, size_t parts, float* scores, int64_t* ids) {
  const size_t faces = request.store.size();
  const size_t places = request.rows * request.k;
  std::vector<float> part_scores(parts * places);
  std::vector<int64_t> part_ids(parts * places);
  const auto start_of = [&](size_t part) {
    return part == parts ? faces : faces * part / parts / kPartFaces * kPartFaces;
  };
  const auto search = [&](size_t part) {
    search_part(request, start_of(part), start_of(part + 1), &part_scores[part * places], &part_ids[part * places]);
  };
  std::vector<std::future<void>> others;
  for (size_t part = 1; part < parts; ++part) others.push_back(std::async(std::launch::async, search, part));
  search(0);
  for (std::future<void>& other : others) other.get();

  for (size_t first = 0; first < places; first += request.k) {
    Ranking merged(scores + first, ids + first, request.k, request.options.min_score);
    for (size_t part = 0; part < parts; ++part) {
      for (size_t i = part * places + first, end = i + request.k; i < end; ++i)
        merged.offer(part_scores[i], part_ids[i]);
    }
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
  const Request request{store, queries, rows, ids.size() / rows, options};
  if (request.k == 0 || ids.size() != request.k * rows || scores.size() != ids.size()) {
    throw Error(Errc::invalid_argument, "scores and ids each need k places a query, with k at least 1");
  }
  const size_t parts = std::min<size_t>(options.threads, store.size() / kMinFacesAThread);
  if (parts > 1) return search_in_parts(request, parts, scores.data(), ids.data());
  search_part(request, 0, store.size(), scores.data(), ids.data());
}

std::vector<Match> find_above(const Store& store, std::span<const float> query, float min_score) {
  if (query.size() != store.dim()) throw wrong_dimension(store, query.size());
  check_min_score(min_score);
  std::array<float, Index::kMaxDim> unit;
  normalise(store.kernels(), query, unit.data(), "query", 0);
  std::vector<Match> found;
  Ranking ranking(found, min_score);
  search_exact(store, {unit.data(), {&ranking, 1}, 0, store.size(), 0});
  std::ranges::sort(found, {}, [](const Match& match) { return std::pair(match.id, -match.score); });
  found.erase(std::ranges::unique(found, {}, &Match::id).begin(), found.end());
  std::ranges::sort(found, {}, [](const Match& match) { return std::pair(-match.score, match.id); });
  return found;
}

}  // namespace l1face::match
