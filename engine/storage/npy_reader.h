// Reads vectors from a file that numpy.save() wrote.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace l1face {

/// Takes float32 and float64 of either byte order, in C or Fortran order, shaped (d), (n, d) or (n, 1, d).
class NpyMatrix {
 public:
  explicit NpyMatrix(const std::filesystem::path& file);

  const std::filesystem::path& file() const { return file_; }
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  /// Requires index < rows().
  std::vector<double> row(size_t index) const;

 private:
  std::filesystem::path file_;
  std::string values_;  ///< In this machine's byte order.
  size_t rows_ = 0;
  size_t columns_ = 0;
  size_t value_size_ = 0;
  bool fortran_order_ = false;
};

}  // namespace l1face
