#pragma once

#include "models/locate.h"
#include "models/pack_file.h"
#include "tests/support/support.h"

namespace l1face::test {

/// A built-in pack or a pack file, with its files found among the test models.
inline Pack test_pack(const std::string& name) {
  Pack pack = load_pack(name);
  locate_files(pack, {.models_dir = test_model("")});
  return pack;
}

}  // namespace l1face::test
