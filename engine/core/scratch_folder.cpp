#include <l1face/scratch_folder.h>

#include <fcntl.h>
#include <l1face/error.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view kRandomPart = "XXXXXX";

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& prefix) {
  remove_abandoned(prefix);
  // Until it is locked, another program may take it for abandoned.
  for (std::error_code ignored; !fs::exists(path_, ignored);) {
    std::string name = prefix.native() + std::string(kRandomPart);
    if (mkdtemp(name.data()) == nullptr) throw system_error(fs::absolute(prefix).parent_path(), "cannot write here");
    path_ = name;
    lock_ = open_folder(path_);
    flock(lock_.get(), LOCK_EX);
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchFolder::remove_abandoned(const fs::path& prefix) {
  const std::string start = prefix.filename();
  std::error_code failure, ignored;
  for (fs::directory_iterator entry(fs::absolute(prefix).parent_path(), failure); !failure && entry != end(entry);
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(start) || name.size() != start.size() + kRandomPart.size()) continue;
    const Descriptor folder = open_folder(entry->path());
    struct stat about{};
    if (fstat(folder.get(), &about) == 0 && about.st_uid == geteuid() && (about.st_mode & (S_IRWXG | S_IRWXO)) == 0 &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace l1face
