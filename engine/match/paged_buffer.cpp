#include "engine/match/paged_buffer.h"

#include <algorithm>
#include <new>

#include "engine/core/aligned.h"
#include "engine/core/platform.h"

namespace l1face::match {

PagedBuffer::~PagedBuffer() {
  if (data_ != nullptr) platform::free_pages(data_, capacity_);
}

void PagedBuffer::reserve(size_t bytes) {
  if (bytes > capacity_) grow(bytes);
  size_ = std::max(size_, bytes);
}

void PagedBuffer::grow(size_t bytes) {
  const size_t wanted =
      round_up(std::max(bytes, capacity_ + capacity_ / platform::kStepsToDouble), platform::page_size());
  void* const moved = platform::grow_pages(data_, capacity_, wanted);
  if (moved == nullptr) throw std::bad_alloc();
  data_ = moved;
  capacity_ = wanted;
}

}  // namespace l1face::match
