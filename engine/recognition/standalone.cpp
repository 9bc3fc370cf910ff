// What the small library has in place of engine/api: no downloads, no OpenCV, and no way into a gallery's stores.
#include "engine/recognition/internals.h"

namespace l1face {

Models::Models(const ModelOptions& options) : state_(Internals::load(options, nullptr, {})) {}

Forgetting GalleryFile::count_to_forget(std::string_view name, const ForgetOptions& /*options*/) const {
  Forgetting forgetting{people_->person(name).templates};
  people_->read([&](const GalleryDatabase& database) {
    for (const StoreLink& link : database.links().all()) {
      const Error problem(Errc::unsupported, link.file, "the library for frames cannot open it");
      forgetting.stores.push_back({.file = link.file, .is_history = link.is_history, .problem = problem});
    }
  });
  return forgetting;
}

Forgetting GalleryFile::forget(std::string_view name, const ForgetOptions& options) {
  Forgetting forgetting = count_to_forget(name, options);
  people_->edit([&](GalleryDatabase& database) { database.forget(database.person(name), new_lasting_id()); });
  return forgetting;
}

}  // namespace l1face
