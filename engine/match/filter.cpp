#include "engine/match/filter.h"

#include <bit>

namespace l1face::match {
namespace {

// In the time that one more query takes to scan a face: reading a face for a scan, and finding one by itself.
constexpr size_t kScanCost = 3;
constexpr size_t kPickCost = 150;
/// With fewer of either, scoring each pair in floats costs less than gathering codes and rounding queries.
constexpr size_t kLeastQueriesToGather = 12;
constexpr size_t kLeastFacesToGather = 200;

/// So that faces which share a block are gathered together. It sorts by marking, and drops repeats.
void put_in_order(std::vector<uint32_t>& faces, size_t size) {
  std::vector<uint64_t> marks(ceil_div<size_t>(size, 64));
  for (const uint32_t face : faces) marks[face / 64] |= uint64_t{1} << face % 64;
  faces.clear();
  for (uint32_t word = 0; word < marks.size(); ++word) {
    for (uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) faces.push_back(64 * word + std::countr_zero(bits));
  }
}

}  // namespace

Filter Filter::among(const Store& store, std::span<const int64_t> ids, size_t queries) {
  const auto are_few = [&](size_t faces) {
    return faces * (kPickCost + queries) < store.size() * (kScanCost + queries);
  };
  Filter filter;
  if (are_few(ids.size())) filter.faces = store.faces_of(ids);
  if (!filter.faces || !are_few(filter.faces->size())) return {.ids = IdSet(ids)};
  if (queries >= kLeastQueriesToGather && filter.faces->size() >= kLeastFacesToGather) {
    put_in_order(*filter.faces, store.size());
    filter.codes.emplace(store.codes().bytes(), *filter.faces);
  }
  return filter;
}

}  // namespace l1face::match
