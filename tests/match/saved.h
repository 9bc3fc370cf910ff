#pragma once

#include <string>

#include "engine/match/checksum.h"

namespace l1face::test {

/// Lets a changed index get past its checksum.
inline std::string with_right_checksum(std::string saved) {
  constexpr size_t kVersionPlace = 8;
  if (saved.size() <= kVersionPlace) return saved;
  const size_t end = saved.size() - sizeof(uint64_t);
  const bool is_first = saved[kVersionPlace] == 1;
  match::Checksum checksum(is_first ? 1 : 2);
  checksum.extend(std::string_view(saved).substr(0, end - end % (is_first ? 4 : 8)));
  const uint64_t sum = checksum.value();
  std::memcpy(&saved[end], &sum, sizeof sum);
  return saved;
}

}  // namespace l1face::test
