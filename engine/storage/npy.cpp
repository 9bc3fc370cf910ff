#include <l1face/npy.h>

#include <fmt/format.h>

#include <bit>

#include "engine/storage/npy_forms.h"

namespace l1face {
namespace {

static_assert(std::endian::native == std::endian::little);
/// The magic word, version 1.0, and the length of the text that brings the header to 128 bytes.
constexpr std::string_view kPreamble{"\x93NUMPY\x01\x00\x76\x00", 10};

std::string header_ending(size_t rows, size_t columns, std::string_view end) {
  const std::string text =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}{}", rows, columns, end);
  return fmt::format("{}{:117}\n", kPreamble, text);
}

}  // namespace

std::string npy_header(size_t rows, size_t columns) { return header_ending(rows, columns, ") }"); }
std::string lasting_npy_header(size_t rows, size_t columns) { return header_ending(rows, columns, "), }"); }

bool is_replaceable_npy(std::string_view start) {
  return start.starts_with(kPreamble) && start.find(") }") != std::string_view::npos;
}

}  // namespace l1face
