// Takes a caller's queries through the searches: checks them, batches them, and splits the gallery among threads.
#pragma once

#include <l1face/index.h>

#include "engine/match/store.h"

namespace l1face::match {

void find_best(const Store& store, std::span<const float> queries, std::span<float> scores, std::span<int64_t> ids,
               const SearchOptions& options);
std::vector<Match> find_above(const Store& store, std::span<const float> query, float min_score);

}  // namespace l1face::match
