// A large array that grows by remapping its pages: nothing is copied, and room not yet used takes no memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace l1face::match {

class PagedBuffer {
 public:
  PagedBuffer() = default;
  PagedBuffer(PagedBuffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  ~PagedBuffer();

  /// Keeps the contents, and adds zeros. Throws std::bad_alloc and stays as it was if there is no room.
  void reserve(size_t bytes);
  /// The most that has been reserved.
  size_t size() const { return size_; }

  template <class T = uint8_t>
  T* data() {
    return static_cast<T*>(data_);
  }
  template <class T = uint8_t>
  const T* data() const {
    return static_cast<const T*>(data_);
  }

 private:
  void grow(size_t bytes);

  void* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace l1face::match
