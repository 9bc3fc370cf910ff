#include "engine/core/platform.h"

#include <fcntl.h>

#include <cstring>
#include <memory>

#ifdef _WIN32
#include <io.h>
#include <share.h>
#include <sys/stat.h>
#include <windows.h>
#else
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace l1face::platform {
namespace {

/// Without a way to remap pages, they are copied.
[[maybe_unused]] void* moved_into(void* larger, void* pages, size_t had) {
  if (larger == nullptr || pages == nullptr) return larger;
  std::memcpy(larger, pages, had);
  free_pages(pages, had);
  return larger;
}

}  // namespace

#ifdef _WIN32

size_t page_size() {
  SYSTEM_INFO about{};
  GetSystemInfo(&about);
  return about.dwPageSize;
}

void* grow_pages(void* pages, size_t had, size_t wanted) {
  return moved_into(VirtualAlloc(nullptr, wanted, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE), pages, had);
}

void free_pages(void* pages, size_t /*bytes*/) { VirtualFree(pages, 0, MEM_RELEASE); }
void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {}

bool may_read(const std::filesystem::path& file) { return _waccess(file.c_str(), R_OK) == 0; }

std::FILE* create_file(const std::filesystem::path& file, unsigned /*mode*/) {
  const int descriptor =
      _wsopen(file.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _SH_DENYWR, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}

bool is_abandoned(const std::filesystem::path& file) {
  const int descriptor = _wsopen(file.c_str(), _O_WRONLY, _SH_DENYWR);
  return descriptor >= 0 && _close(descriptor) == 0;
}

void copy_access(const std::filesystem::path& /*model*/, std::FILE* /*file*/) {}

std::FILE* open_standard_output() { return _fdopen(_dup(_fileno(stdout)), "wb"); }
bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }

void around_forks(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

#else

size_t page_size() { return sysconf(_SC_PAGESIZE); }

void* grow_pages(void* pages, size_t had, size_t wanted) {
  const auto or_null = [](void* mapped) { return mapped == MAP_FAILED ? nullptr : mapped; };
  const auto fresh = [&] { return mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); };
#ifdef __linux__
  void* const grown = or_null(pages == nullptr ? fresh() : mremap(pages, had, wanted, MREMAP_MAYMOVE));
  if (grown != nullptr) prefer_huge_pages(grown, wanted);
  return grown;
#else
  return moved_into(or_null(fresh()), pages, had);
#endif
}

void free_pages(void* pages, size_t bytes) { munmap(pages, bytes); }

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (std::align(page_size(), 1, memory, bytes) != nullptr) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

bool may_read(const std::filesystem::path& file) { return faccessat(AT_FDCWD, file.c_str(), R_OK, AT_EACCESS) == 0; }

std::FILE* create_file(const std::filesystem::path& file, unsigned mode) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) return nullptr;
  flock(descriptor, LOCK_EX | LOCK_NB);
  return fdopen(descriptor, "w");
}

bool is_abandoned(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return false;
  const bool is_free = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  close(descriptor);
  return is_free;
}

void copy_access(const std::filesystem::path& model, std::FILE* file) {
  struct stat about{};
  if (stat(model.c_str(), &about) != 0) return;
  const int descriptor = fileno(file);
  const bool has_its_group =
      fchown(descriptor, about.st_uid, about.st_gid) == 0 || fchown(descriptor, geteuid(), about.st_gid) == 0;
  fchmod(descriptor, about.st_mode & (has_its_group ? 0777 : 0707));
}

std::FILE* open_standard_output() { return fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w"); }
bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

void around_forks(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

#endif

}  // namespace l1face::platform
