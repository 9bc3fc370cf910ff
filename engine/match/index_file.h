// The saved form of an index, which docs/formats.md describes. It holds plain vectors, so no kernel owns its layout.
#pragma once

#include <filesystem>
#include <fstream>

#include "engine/match/store.h"

namespace l1face::match {

void write_index_file(const std::filesystem::path& file, const Store& store);

class IndexFileReader {
 public:
  /// Checks the header, and that the file is as long as it says.
  explicit IndexFileReader(std::filesystem::path file);

  size_t dim() const { return dim_; }
  void read_into(Store& store);

 private:
  void read(void* bytes, size_t count);

  std::filesystem::path file_;
  std::ifstream stream_;
  size_t dim_ = 0;
  size_t count_ = 0;
  uint64_t checksum_ = 0;
};

}  // namespace l1face::match
