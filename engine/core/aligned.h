// Memory that starts on a cache line, so that no vector load straddles two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace l1face {

inline constexpr size_t kCacheLine = 64;

template <class T>
constexpr T ceil_div(T value, T step) {
  return (value + step - 1) / step;
}

template <class T>
constexpr T round_up(T value, T step) {
  return ceil_div(value, step) * step;
}

template <class T>
struct CacheLineAllocator {
  using value_type = T;

  CacheLineAllocator() = default;
  template <class U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), std::align_val_t{kCacheLine})); }
  void deallocate(T* memory, size_t /*count*/) { operator delete(memory, std::align_val_t{kCacheLine}); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

}  // namespace l1face
