#include "samples/server/cameras.h"

#include <l1face/preview.h>

namespace l1face::server {
namespace {

/// Bounds what is kept of a camera that has stopped, whose frame stays the same.
constexpr size_t kMostSizesAFrame = 8;

}  // namespace

Cameras::Cameras(const std::vector<std::string>& sources, const History& history, WatchOptions options)
    : warn_(options.warn), encoded_(sources.size()) {
  options.needs_open_source = false;
  if (!options.on_event) options.on_event = [](const Event& /*it is in the history*/) {};
  if (!sources.empty()) watch_.emplace(sources, history, std::move(options));
}

Cameras::Picture Cameras::picture(size_t camera, int side) {
  Encoded& encoded = encoded_.at(camera);
  const std::lock_guard lock(encoded.mutex);
  Picture picture{watch().snapshot(camera)};
  if (!picture.snapshot.frame) return picture;
  const Image& image = picture.snapshot.frame->image;
  side = std::min(side, std::max(image.width(), image.height()));
  const bool is_new = std::exchange(encoded.serial, picture.snapshot.serial) != picture.snapshot.serial;
  if (is_new || encoded.by_side.size() > kMostSizesAFrame) encoded.by_side.clear();
  auto& jpeg = encoded.by_side[side];
  if (!jpeg) jpeg = std::make_shared<std::string>(preview_picture(image.view(), side));
  picture.jpeg = jpeg;
  return picture;
}

void Cameras::stop() {
  try {
    if (watch_) watch_->stop();
  } catch (const std::exception& error) {
    if (warn_) warn_(std::string("the cameras had stopped: ") + error.what());
  }
}

}  // namespace l1face::server
