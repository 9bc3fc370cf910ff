// Which faces a search looks at, in whichever form makes that search cheapest.
#pragma once

#include <optional>

#include "engine/match/id_set.h"
#include "engine/match/store.h"

namespace l1face::match {

/// With neither `faces` nor `ids`, it leaves all.
struct Filter {
  /// If it leaves few: those, of which nothing else is read.
  std::optional<std::vector<uint32_t>> faces;
  /// Their codes, if there are enough queries to pay for gathering them.
  std::optional<ByteCodes> codes;
  /// If it leaves many: the whole store is scanned, and the faces that get through are looked up here.
  std::optional<IdSet> ids;

  static Filter among(const Store& store, std::span<const int64_t> ids, size_t queries);
};

}  // namespace l1face::match
