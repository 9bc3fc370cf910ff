// The enrolled people in memory: what a pipeline matches faces against.
#pragma once

#include <l1face/index.h>

#include <string>
#include <unordered_map>

namespace l1face {

struct Roster {
  explicit Roster(size_t dim) : index(dim) {}

  Index index;  ///< Every template, under its person's id.
  std::unordered_map<int64_t, std::string> names;
};

}  // namespace l1face
