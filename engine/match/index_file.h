// The saved form of an index, which docs/formats.md describes.
#pragma once

#include <functional>
#include <string_view>

#include "engine/match/store.h"

namespace l1face::match {

class IndexFile {
 public:
  using Sink = std::function<void(std::string_view bytes)>;
  /// Fills all of `bytes`, or throws.
  using Source = std::function<void(std::span<char> bytes)>;

  static void write(const Store& store, const Sink& sink);
  /// Takes no more than `size` bytes, and allocates in proportion to that.
  static Store read(const Source& source, uintmax_t size);

 private:
  class Reader;

  static void write_codes(const Store& store, const Sink& sink);
  static void read_codes(Reader& reader, Store& store);
  static void read_version_1(Reader& reader, Store& store, size_t count);
  static void read_version_2(Reader& reader, Store& store, size_t count);
};

}  // namespace l1face::match
