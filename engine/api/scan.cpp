#include <l1face/scan.h>

#include <deque>

#include "engine/api/internals.h"
#include "engine/archive/file_feed.h"
#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/identity/named_stream.h"
#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"

namespace l1face {
namespace {

ScanSettings settings_of(const ScanOptions& options) {
  const ScanSettings settings{
      .from = options.from, .to = options.to, .fps = options.fps, .min_face = options.recognizer.min_face};
  settings.check();
  return settings;
}

}  // namespace

struct Scan::State {
  State(const std::filesystem::path& file, const Gallery& people, const ScanOptions& options)
      : gallery(people),
        progress(options.progress),
        stream(Internals::networks(people.models()), Internals::fresh_roster(people),
               naming_options(options.recognizer), pipeline_options(settings_of(options)),
               [this](FrameResult frame) { ready.push_back(std::move(frame)); }),
        feed(file, read_options(settings_of(options)), stream.pipeline()) {}

  Gallery gallery;
  ProgressSink progress;
  std::deque<FrameResult> ready;
  NamedStream stream;
  FileFeed feed;
};

Scan::Scan(const std::filesystem::path& file, const Gallery& gallery, const ScanOptions& options)
    : state_(std::make_unique<State>(file, gallery, options)) {}

Scan::Scan(Scan&&) noexcept = default;
Scan& Scan::operator=(Scan&&) noexcept = default;
Scan::~Scan() = default;

std::optional<FrameResult> Scan::next() {
  while (state_->ready.empty() && !state_->feed.has_ended()) {
    if (state_->progress) state_->progress(state_->feed.share_read());
    state_->feed.step();
  }
  if (state_->ready.empty()) return std::nullopt;
  FrameResult frame = std::move(state_->ready.front());
  state_->ready.pop_front();
  return frame;
}

std::optional<std::string> Scan::damage() const {
  const std::optional<Error>& damage = state_->feed.damage();
  return damage ? std::optional<std::string>(damage->what()) : std::nullopt;
}

Image load_photo(const std::filesystem::path& file) { return read_photo(file); }

void save_photo(const std::filesystem::path& file, const ImageView& picture) {
  require_usable(picture);
  write_file(file, encode_photo_for(file, picture));
}

bool is_photo(const std::filesystem::path& file) { return media_kind(file) == MediaKind::photo; }

std::vector<std::filesystem::path> list_media(const std::filesystem::path& folder, const WarningSink& warn) {
  return find_media(folder, {.passed_over = [&](const Error& error) {
                      if (warn) warn(error.what());
                    }});
}

std::vector<std::filesystem::path> list_photos(const std::filesystem::path& folder) { return find_photos(folder); }

}  // namespace l1face
