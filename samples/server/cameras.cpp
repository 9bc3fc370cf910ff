#include "samples/server/cameras.h"

#include <l1face/preview.h>

#include "samples/server/drawn_zones.h"

namespace l1face::server {
namespace {

/// Bounds what is kept of a camera that has stopped, whose frame stays the same.
constexpr size_t kMostSizesAFrame = 8;

}  // namespace

Cameras::Cameras(const std::vector<std::string>& sources, const History& history, WatchOptions options,
                 std::filesystem::path zones_file)
    : warn_(options.warn), given_(options.cameras), zones_file_(std::move(zones_file)), encoded_(sources.size()) {
  given_.resize(sources.size());
  options.cameras = with_drawn_zones(given_, sources, zones_file_);
  options.needs_open_source = false;
  if (!options.on_event) options.on_event = [](const Event& /*it is in the history*/) {};
  if (!sources.empty()) watch_.emplace(sources, history, options);
}

std::vector<Box> Cameras::drawn_zones(size_t camera) const {
  const std::vector<Box> all = watch().camera(camera).zones;
  return {all.begin() + std::ssize(given_[camera].zones), all.end()};
}

void Cameras::set_drawn_zones(size_t camera, const std::vector<Box>& zones) {
  const std::lock_guard lock(zones_mutex_);
  save_drawn_zones(zones_file_, watch().snapshot(camera).title, zones);
  std::vector<Box> all = given_[camera].zones;
  all.insert(all.end(), zones.begin(), zones.end());
  watch_.value().set_zones(camera, std::move(all));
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
