#include <l1face/gallery_file.h>

#include "engine/recognition/internals.h"
#include "models/user_settings.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

/// What `look` returns or, if there is no file, an empty value of that type.
template <class Look>
auto read_or_empty(WatchedGallery& gallery, Look look) {
  std::invoke_result_t<Look, const GalleryDatabase&> result{};
  gallery.read([&](const GalleryDatabase& file) { result = std::invoke(look, file); });
  return result;
}

void edit_person(WatchedGallery& gallery, std::string_view name, const std::function<void(GalleryDatabase&)>& change) {
  if (!gallery.edit(change)) throw unknown_person(gallery.path(), name);
}

}  // namespace

Error no_gallery(const fs::path& file) { return {Errc::not_found, file, "no such gallery"}; }

fs::path GalleryFile::fixed_path(const fs::path& file) {
  if (file.empty()) throw Error(Errc::invalid_argument, "a gallery's file needs a name");
  return fs::absolute(file);
}

GalleryFile::GalleryFile(std::shared_ptr<WatchedGallery> people)
    : people_(std::move(people)), histories_(std::make_shared<OpenHistories>()) {}

GalleryFile::GalleryFile(const fs::path& file) : GalleryFile(std::make_shared<WatchedGallery>(fixed_path(file))) {}

fs::path GalleryFile::default_file() { return default_gallery_file(); }
const fs::path& GalleryFile::file() const { return people_->path(); }

bool GalleryFile::exists() const {
  return people_->read([](const GalleryDatabase& /*file*/) {});
}

std::string GalleryFile::pack() const {
  return read_or_empty(*people_, [](const GalleryDatabase& file) { return file.embedder().name; });
}

std::string GalleryFile::embedder_hash() const {
  return read_or_empty(*people_, [](const GalleryDatabase& file) { return file.embedder().sha256; });
}

std::vector<Person> GalleryFile::people() const { return read_or_empty(*people_, &GalleryDatabase::people); }

std::vector<Person> GalleryFile::people_lacking_crops() const {
  return read_or_empty(*people_, &GalleryDatabase::people_lacking_crops);
}

std::vector<PersonTemplate> GalleryFile::templates(std::string_view name) const {
  std::vector<PersonTemplate> faces;
  for (Template& face : read_or_empty(*people_, [&](const GalleryDatabase& file) { return file.templates(name); }))
    faces.push_back({face.id, std::move(face.source), std::move(face.vector), face.crop.value_or(StoredCrop{}).jpeg});
  if (faces.empty()) people_->person(name);
  return faces;
}

std::string GalleryFile::template_picture(int64_t id) const {
  return read_or_empty(*people_, [&](const GalleryDatabase& file) { return file.picture_of(id); });
}

void GalleryFile::rename(std::string_view name, std::string_view new_name) {
  edit_person(*people_, name, [&](GalleryDatabase& file) { file.rename(name, new_name); });
}

void GalleryFile::merge(std::string_view name, std::string_view into) {
  edit_person(*people_, name, [&](GalleryDatabase& file) { file.merge(name, into); });
}

void GalleryFile::remove_people(std::span<const int64_t> ids) {
  people_->edit([&](GalleryDatabase& file) { file.remove_people(ids); });
}

std::string GalleryFile::remove_template(int64_t id) {
  std::string owner = template_owner(id);
  if (owner.empty()) throw unknown_template(file(), id);
  remove_templates({&id, 1});
  return owner;
}

void GalleryFile::remove_templates(std::span<const int64_t> ids) {
  people_->edit([&](GalleryDatabase& file) { file.remove_templates(ids); });
}

std::string GalleryFile::template_owner(int64_t id) const {
  return read_or_empty(*people_, [&](const GalleryDatabase& file) { return file.owner_of(id); });
}

size_t GalleryFile::template_count(std::string_view name) const {
  return read_or_empty(*people_, [&](const GalleryDatabase& file) { return file.template_count(name); });
}

std::vector<TemplateOwner> GalleryFile::template_owners(std::string_view name, size_t offset, size_t limit) const {
  return read_or_empty(*people_,
                       [&](const GalleryDatabase& file) { return file.template_owners(name, offset, limit); });
}

std::optional<Person> GalleryFile::find(std::string_view name) const { return people_->find(name); }

void GalleryFile::compact() {
  if (!people_->annotate([](GalleryDatabase& file) { file.database().compact(sqlite::Scratch::memory); }))
    throw no_gallery(file());
}

}  // namespace l1face
