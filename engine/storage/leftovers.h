// Finds what an SQLite file holds besides its rows. Deleting zeroes a row, but not the copies that SQLite left behind
// whenever it moved that row to another page. The layout is that of https://sqlite.org/fileformat2.html.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace l1face::sqlite {

/// Bytes of the file, within one page.
struct Extent {
  int64_t offset;
  size_t size;
};

using ReadBytes = std::function<void(int64_t offset, std::span<uint8_t> bytes)>;

/// The unused parts of the file that are not all zeros. `roots` are the first pages of all its tables and indexes.
/// Returns nothing unless every page and byte is accounted for once, so that damage never passes for free space, nor
/// for a file with a write-ahead log, pointer maps or reserved bytes.
std::optional<std::vector<Extent>> find_leftovers(const ReadBytes& read, uint32_t pages,
                                                  std::span<const int64_t> roots);

}  // namespace l1face::sqlite
