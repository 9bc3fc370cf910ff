#include <l1face/scan.h>

#include <deque>

#include "engine/api/internals.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo.h"
#include "engine/jobs/scan/file_scan.h"

namespace l1face {
namespace {

ReadOptions read_options(const ScanOptions& options) {
  if (const bool is_range = options.from >= 0 && options.to > options.from; !is_range)
    throw Error(Errc::invalid_argument, "a scan must start at 0 seconds or later, and end after that");
  if (!(options.fps >= 0)) throw Error(Errc::invalid_argument, "frames a second cannot be negative");
  return {options.from, options.to, options.fps};
}

}  // namespace

struct Scan::State {
  Gallery gallery;
  std::function<void(double)> progress;
  std::deque<FrameResult> ready;
  std::optional<FileScan> file;
};

Scan::Scan(const std::filesystem::path& file, const Gallery& gallery, const ScanOptions& options)
    : state_(std::make_unique<State>(gallery, options.progress)) {
  state_->gallery.refresh();
  state_->file.emplace(file, Internals::networks(gallery.models()), Internals::roster(gallery),
                       pipeline_options(options.recognizer), read_options(options),
                       [&ready = state_->ready](const FrameResult& frame) { ready.push_back(frame); });
}

Scan::Scan(Scan&&) noexcept = default;
Scan& Scan::operator=(Scan&&) noexcept = default;
Scan::~Scan() = default;

std::optional<FrameResult> Scan::next() {
  while (state_->ready.empty() && !state_->file->has_ended()) {
    if (state_->progress) state_->progress(state_->file->share_read());
    state_->file->step();
  }
  if (state_->ready.empty()) return std::nullopt;
  FrameResult frame = std::move(state_->ready.front());
  state_->ready.pop_front();
  return frame;
}

std::optional<std::string> Scan::damage() const { return state_->file->damage(); }

Image load_photo(const std::filesystem::path& file) { return read_photo(file); }

std::vector<std::filesystem::path> list_media(const std::filesystem::path& folder, const WarningSink& warn) {
  return find_media(folder, warn ? warn : [](const std::string& /*ignored*/) {});
}

}  // namespace l1face
