// Preloaded into the program, to bring about what a test cannot time from outside. It counts the calls that change a
// file, and from number FAULT_AT on, as FAULT says, kills the process in mid-write or fails as a full disk does.
// FAULT_COUNT names a file that gets the number of those calls.
#include <dlfcn.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>

namespace {

std::atomic<long> calls = 0;

const struct Tally {
  ~Tally() {
    if (const char* file = std::getenv("FAULT_COUNT")) std::ofstream(file) << calls.load();
  }
} tally;

bool is_due() {
  const char* at = std::getenv("FAULT_AT");
  return ++calls >= (at != nullptr ? std::atol(at) : 1L << 60);
}

void die_if_asked() {
  if (std::string_view(std::getenv("FAULT")) == "kill") std::raise(SIGKILL);
}

template <class... Rest>
ssize_t faulty_write(const char* name, int file, const void* bytes, size_t count, Rest... rest) {
  const auto write = reinterpret_cast<ssize_t (*)(int, const void*, size_t, Rest...)>(dlsym(RTLD_NEXT, name));
  struct stat about{};
  if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || !is_due()) return write(file, bytes, count, rest...);
  write(file, bytes, count / 2, rest...);
  die_if_asked();
  errno = ENOSPC;
  return -1;
}

/// These need no space.
template <class... Arguments>
int last_moment(const char* name, Arguments... arguments) {
  if (is_due()) die_if_asked();
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {
ssize_t write(int file, const void* bytes, size_t count) { return faulty_write("write", file, bytes, count); }
ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t at) {
  return faulty_write("pwrite64", file, bytes, count, at);
}
int fsync(int file) { return last_moment("fsync", file); }
int fdatasync(int file) { return last_moment("fdatasync", file); }
int ftruncate64(int file, off64_t size) noexcept { return last_moment("ftruncate64", file, size); }
int unlink(const char* file) noexcept { return last_moment("unlink", file); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
