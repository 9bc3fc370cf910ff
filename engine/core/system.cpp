#include "engine/core/system.h"

#include <sched.h>
#include <sys/stat.h>

namespace l1face {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::optional<FileStatus> status_of(const std::filesystem::path& file) {
  struct stat about{};
  if (stat(file.c_str(), &about) != 0) return std::nullopt;
  return FileStatus{{about.st_dev, about.st_ino}, about.st_size, {about.st_mtim.tv_sec, about.st_mtim.tv_nsec}};
}

}  // namespace l1face
