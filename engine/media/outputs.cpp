#include <l1face/outputs.h>

#include <fstream>
#include <iomanip>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/video_writer.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code failure;
  if (fs::exists(a, failure)) return fs::equivalent(a, b, failure);
  const auto resolved = [&](const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file, failure), failure);
  };
  return a.filename() == b.filename() && resolved(a) == resolved(b);
}

}  // namespace

void refuse_to_overwrite(const fs::path& output, std::span<const fs::path> others) {
  for (const fs::path& other : others) {
    if (same_file(output, other)) {
      throw Error(Errc::invalid_argument, output, "this run uses that file already; choose another output");
    }
  }
}

void refuse_to_destroy(const fs::path& output, Output kind) {
  std::error_code failure;
  if (!fs::is_regular_file(output, failure) || fs::is_empty(output, failure)) return;
  const auto refuse = [&](const std::string& what) {
    throw Error(Errc::invalid_argument, output,
                "is " + what + ", and would be lost; choose another output, or remove it");
  };
  std::string start;
  std::ifstream(output) >> std::setw(6) >> start;
  if (start == "SQLite") refuse("a gallery, an index or another database");
  const MediaKind media = media_kind(output);
  if (media == MediaKind::other ||
      (kind == Output::video && (media == MediaKind::video ? is_our_copy(output) : is_our_photo(output))))
    return;
  refuse("a photo or a video");
}

}  // namespace l1face
