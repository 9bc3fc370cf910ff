#include "engine/people/face_store.h"

#include <algorithm>

#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {

/// A gallery that is read-only or on a full disk still names faces.
void if_gallery_allows(const std::function<void()>& write) {
  try {
    write();
  } catch (const Error& error) {
    if (error.code() != Errc::io) throw;
  }
}

}  // namespace

std::filesystem::path linked_path(const sqlite::Database& store) {
  std::error_code in_memory;
  return std::filesystem::canonical(store.file(), in_memory);
}

StoreLink link_to(FaceStore& store, const FaceModels& models) {
  return {header_of(store.database()).id, linked_path(store.database()), store.is_history(), models.pack().choice,
          models.embedder_hash()};
}

void catch_up_on_forgetting(FaceStore& store, WatchedGallery& gallery) {
  sqlite::Database& database = store.database();
  if (!database.is_writable()) return;
  const int64_t id = header_of(database).id;
  std::map<int64_t, std::set<int64_t>> events;
  gallery.read([&](const GalleryDatabase& file) { events = file.links().forgotten_for(id, linked_path(database)); });
  if (events.empty()) return;
  sqlite::Statement(database, "SELECT event FROM caught_up").for_each_row([&](const sqlite::Statement& row) {
    events.erase(row.integer(0));
  });
  for (const auto& event : events) {
    store.erase_known_as(event.second);
    note_caught_up(store, event.first);
  }
}

void note_caught_up(FaceStore& store, int64_t event) {
  store.database().write(
      [&] { store.database().prepared("INSERT OR IGNORE INTO caught_up VALUES (?)").with(event).run(); });
}

void attend(FaceStore& store, WatchedGallery& gallery, Stills& stills, const ProgressSink& progress) {
  const StoreLink link = link_to(store, stills.models());
  if (link.file.empty()) return;
  catch_up_on_forgetting(store, gallery);
  std::vector<StoreLink> known;
  gallery.read([&](const GalleryDatabase& file) { known = file.links().of(link.id, link.file); });
  const bool is_due = std::ranges::count(known, link.embedder, &StoreLink::embedder) > 0;
  if (is_due && header_of(store.database()).embedder.sha256 != link.embedder) store.migrate(stills, 0, progress);
  require_embedder(store.database(), embedder_of(stills.models()));
  if (std::ranges::count(known, link) > 0) return;
  if_gallery_allows(
      [&] { gallery.annotate([&](GalleryDatabase& file) { file.write([&] { file.links().add(link); }); }); });
}

void create_for_linking(WatchedGallery& gallery) {
  if_gallery_allows([&] { gallery.create(); });
}

}  // namespace l1face
