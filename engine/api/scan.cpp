#include <l1face/scan.h>

#include <deque>

#include "engine/api/internals.h"
#include "engine/archive/reading/file_feed.h"
#include "engine/core/files.h"
#include "engine/identity/named_stream.h"
#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"

namespace l1face {
struct Scan::State {
  State(const std::filesystem::path& file, const Gallery& people, const NamingOptions& naming,
        const ScanSettings& settings, ProgressSink sink)
      : gallery(people),
        progress(std::move(sink)),
        stream(Internals::networks(people.models()), Internals::fresh_roster(people), naming,
               pipeline_options(settings), [this](FrameResult frame) { ready.push_back(std::move(frame)); }),
        feed(file, read_options(settings), stream.pipeline()) {}

  Gallery gallery;
  StreamRoster roster;
  ProgressSink progress;
  std::deque<FrameResult> ready;
  NamedStream stream;
  FileFeed feed;
};

Scan::Scan(const std::filesystem::path& file, const Gallery& gallery, const NamingOptions& naming,
           const ScanSettings& settings, ProgressSink progress) {
  settings.check();
  state_ = std::make_unique<State>(file, gallery, naming, settings, std::move(progress));
}

Scan::Scan(Scan&&) noexcept = default;
Scan& Scan::operator=(Scan&&) noexcept = default;
Scan::~Scan() = default;

std::optional<FrameResult> Scan::next() {
  while (state_->ready.empty() && !state_->feed.has_ended()) {
    if (state_->progress) state_->progress(state_->feed.share_read());
    state_->stream.set_roster(state_->roster.of(state_->gallery));
    state_->feed.step();
  }
  if (state_->ready.empty()) return std::nullopt;
  FrameResult frame = std::move(state_->ready.front());
  state_->ready.pop_front();
  return frame;
}

const std::optional<Error>& Scan::damage() const { return state_->feed.damage(); }

Image load_photo(const std::filesystem::path& file) { return read_photo(file); }

void save_photo(const std::filesystem::path& file, const ImageView& picture) {
  require_usable(picture);
  write_file(file, encode_photo_for(file, picture));
}

bool is_photo(const std::filesystem::path& file) { return media_kind(file) == MediaKind::photo; }

std::vector<std::filesystem::path> list_media(const std::filesystem::path& folder, const ErrorSink& passed_over) {
  return find_media(folder, {.passed_over = passed_over ? passed_over : [](const Error& /*ignored*/) {}});
}

std::vector<std::filesystem::path> list_photos(const std::filesystem::path& folder) { return find_photos(folder); }

}  // namespace l1face
