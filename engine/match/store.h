// The templates of an index: each one's id, its unit vector and its codes. It does no locking.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/match/codes.h"
#include "engine/match/id_table.h"

namespace l1face::match {

class Store {
 public:
  Store(size_t dim, const simd::Kernels& kernels);

  const simd::MatchKernels& kernels() const { return kernels_.match; }
  size_t dim() const { return dim_; }
  /// The dimension with its padding of zeros.
  size_t width() const { return width_; }
  size_t size() const { return size_; }
  size_t memory_bytes() const;

  std::span<const int64_t> ids() const { return {ids_.at(0), size_}; }
  int64_t id(size_t face) const { return *ids_.at(face); }
  const float* vector(size_t face) const { return vectors_.at(face); }
  const Codes& codes() const { return *codes_; }
  const Basis& basis() const { return codes_->basis(); }

  /// Few programs look ids up, so the table is made only on request. It is then kept up to date.
  void make_id_table();
  bool has_id_table() const { return id_table_.has_value(); }
  /// In no order, and perhaps twice. Without the table, it reads every face's id.
  std::vector<uint32_t> faces_of(std::span<const int64_t> wanted) const;

  /// Adds all rows or, if it throws, none.
  void add(std::span<const int64_t> ids, std::span<const float> vectors);
  /// Removes the templates of these ids, and returns how many. The last faces move into their places.
  size_t remove(std::span<const int64_t> ids);
  /// The same for one id, and adds these for it. If that throws, nothing has changed.
  size_t replace(int64_t id, std::span<const float> vectors);

 private:
  friend class IndexFile;

  void reserve(size_t faces);
  /// Takes in `count` faces whose ids and vectors are in place behind the last or, if it throws, none.
  void admit(size_t count);
  bool should_refit(size_t faces, std::span<const double> sum) const;
  size_t erase(std::vector<uint32_t> faces);

  const simd::Kernels& kernels_;
  size_t dim_;
  size_t width_;
  size_t size_ = 0;
  FaceArray<int64_t> ids_;
  FaceArray<float> vectors_;
  std::unique_ptr<Codes> codes_;
  std::optional<IdTable> id_table_;
  std::vector<double> sum_;  ///< Of all faces.
  size_t fitted_size_ = 0;   ///< How many faces the basis was taken from.
  size_t added_since_fit_ = 0;
};

}  // namespace l1face::match
