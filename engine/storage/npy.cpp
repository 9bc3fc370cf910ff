#include <l1face/npy.h>

#include <fmt/format.h>

#include <bit>

namespace l1face {

std::string npy_header(size_t rows, size_t columns) {
  static_assert(std::endian::native == std::endian::little);
  // The magic word, version 1.0, and the length of the text that brings the header to 128 bytes.
  constexpr std::string_view kPreamble{"\x93NUMPY\x01\x00\x76\x00", 10};
  const std::string text =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  return fmt::format("{}{:117}\n", kPreamble, text);
}

}  // namespace l1face
