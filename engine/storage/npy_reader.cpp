#include "engine/storage/npy_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "engine/core/files.h"

namespace l1face {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uintmax_t kMaxBytes = uintmax_t{16} << 30;

template <class T>
T load(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string_view after_any_of(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header is a Python dict. Returns its text from the value of `key` on, or nothing.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : after_any_of(header.substr(colon + 1), " '\"");
}

/// The numbers of the tuple that `text` starts with. None if there is no such tuple.
std::vector<size_t> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) return {};
  std::vector<size_t> shape;
  for (text.remove_prefix(1); !text.starts_with(')'); text = after_any_of(text, "L, ")) {  // Python 2 wrote "128L".
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (failure != std::errc()) return {};
    text.remove_prefix(end - text.data());
  }
  return shape;
}

}  // namespace

NpyMatrix::NpyMatrix(const std::filesystem::path& file) : file_(file), values_(read_file(file, kMaxBytes)) {
  const auto bad = [&](std::string_view cause) { return Error(Errc::bad_format, file, cause); };
  if (!values_.starts_with(kMagic)) throw bad("not a .npy file; write one with numpy.save()");
  if (values_.size() < 12) throw bad("the file is cut short");
  const int version = static_cast<uint8_t>(values_[6]);
  if (version < 1 || version > 3) throw bad(fmt::format("version {} of the .npy format is unknown", version));
  const size_t header_start = version == 1 ? 10 : 12;
  const size_t header_size = version == 1 ? load<uint16_t>(&values_[8]) : load<uint32_t>(&values_[8]);
  if (values_.size() - header_start < header_size) throw bad("the file is cut short");
  const std::string header = values_.substr(header_start, header_size);
  values_.erase(0, header_start + header_size);

  const std::string_view type = value_of(header, "descr").substr(0, 3);
  if (type != "<f4" && type != "<f8" && type != ">f4" && type != ">f8") {
    throw bad("its values are not float32 or float64; save numpy.array(vectors, dtype=float)");
  }
  value_size_ = type.back() == '4' ? sizeof(float) : sizeof(double);
  fortran_order_ = value_of(header, "fortran_order").starts_with("True");

  std::vector<size_t> shape = parse_shape(value_of(header, "shape"));
  if (shape.size() == 1) shape.insert(shape.begin(), 1);
  if (shape.size() == 3 && shape[1] == 1) shape.erase(shape.begin() + 1);
  if (shape.size() != 2) throw bad("not a matrix with a vector in each row");
  rows_ = shape[0];
  columns_ = shape[1];
  if (rows_ == 0 || columns_ == 0) throw bad("it holds no vectors");
  if (values_.size() / value_size_ / columns_ < rows_) throw bad("the file is cut short");
  if (values_.size() != rows_ * columns_ * value_size_) throw bad("more follows its array; save all vectors as one");

  if (type.front() == '>') {
    for (size_t at = 0; at < values_.size(); at += value_size_) std::reverse(&values_[at], &values_[at + value_size_]);
  }
}

std::vector<double> NpyMatrix::row(size_t index) const {
  std::vector<double> row(columns_);
  for (size_t column = 0; column < columns_; ++column) {
    const char* value = &values_[value_size_ * (fortran_order_ ? column * rows_ + index : index * columns_ + column)];
    row[column] = value_size_ == sizeof(float) ? load<float>(value) : load<double>(value);
  }
  return row;
}

}  // namespace l1face
