#include "samples/server/folders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "samples/server/http.h"

namespace l1face::server {
namespace fs = std::filesystem;

std::vector<Folder> children_of(const Folder& parent) {
  std::vector<Folder> children;
  std::error_code failure;
  for (fs::directory_iterator entry(parent.path, failure); !failure && entry != fs::end(entry);
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (std::error_code ignored; name.starts_with('.') || !fs::is_directory(entry->symlink_status(ignored))) continue;
    const std::span bytes(reinterpret_cast<const unsigned char*>(name.data()), name.size());
    children.push_back({fmt::format("{}-{:02x}", parent.id, fmt::join(bytes, "")), entry->path()});
  }
  if (failure) throw HttpError(404, fmt::format("{}: {}", parent.path.native(), failure.message()));
  std::ranges::sort(children, {}, &Folder::path);
  return children;
}

Folders::Folders(const std::vector<fs::path>& roots) {
  for (const fs::path& root : roots)
    roots_.push_back({std::to_string(roots_.size()), (fs::absolute(root) / "").lexically_normal().parent_path()});
}

// The id is only compared with those of the folders that are there, so no path is ever made from it.
Folder Folders::find(const std::string& id) const {
  for (std::vector<Folder> places = roots_;;) {
    const auto on_the_way =
        std::ranges::find_if(places, [&](const Folder& it) { return (id + '-').starts_with(it.id + '-'); });
    if (on_the_way == places.end()) throw HttpError(404, "there is no such folder");
    if (on_the_way->id == id) return *on_the_way;
    places = children_of(*on_the_way);
  }
}

}  // namespace l1face::server
