#include "engine/match/paged_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "engine/core/aligned.h"

namespace l1face::match {

PagedBuffer::~PagedBuffer() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

void PagedBuffer::reserve(size_t bytes) {
  if (bytes > capacity_) grow(bytes);
  size_ = std::max(size_, bytes);
}

void PagedBuffer::grow(size_t bytes) {
  // Remapping is cheap enough to grow in small steps, which keeps a huge page from reaching far past the end.
  const size_t wanted = round_up<size_t>(std::max(bytes, capacity_ + capacity_ / 64), sysconf(_SC_PAGESIZE));
  void* moved = data_ == nullptr ? mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                 : mremap(data_, capacity_, wanted, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) throw std::bad_alloc();
  madvise(moved, wanted, MADV_HUGEPAGE);  // Only a wish: it spares a scan its TLB misses.
  data_ = moved;
  capacity_ = wanted;
}

}  // namespace l1face::match
