// What a gallery does with other files. The rest of it is in engine/recognition.
#include <l1face/gallery.h>

#include "engine/api/internals.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/media/photo/photo.h"
#include "engine/people/enroll_files.h"
#include "engine/people/exchange_people.h"
#include "engine/people/migrate.h"
#include "engine/people/settle_precision.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

template <class Look>
auto read_existing(WatchedGallery& gallery, Look look) {
  std::invoke_result_t<Look, const GalleryDatabase&> result{};
  if (!gallery.read([&](const GalleryDatabase& file) { result = look(file); })) throw no_gallery(gallery.path());
  return result;
}

}  // namespace

std::vector<std::string> GalleryFile::check(const ProgressSink& progress) const {
  return read_existing(*people_, [&](const GalleryDatabase& file) {
    file.check();
    return find_damaged_crops(file, progress);
  });
}

size_t GalleryFile::export_to(const fs::path& file, const ProgressSink& progress) const {
  return read_existing(*people_,
                       [&](const GalleryDatabase& gallery) { return export_gallery(gallery, file, progress); });
}

size_t GalleryFile::export_vectors(const fs::path& npy_file, const fs::path& names_file,
                                   const ProgressSink& progress) const {
  return read_existing(*people_, [&](const GalleryDatabase& gallery) {
    return l1face::export_vectors(gallery, npy_file, names_file, progress);
  });
}

Additions GalleryFile::import_from(const fs::path& file, const ProgressSink& progress) {
  return import_gallery(*people_, file, progress);
}

size_t Gallery::enroll(std::string_view name, const fs::path& file, const EnrollOptions& options) {
  const Enrolment result = enroll(std::array{PersonFiles{canonical_name(name), {file}}}, options).front();
  if (!result.failures.empty()) throw Error(result.failures.front());
  return result.added;
}

std::vector<Enrolment> Gallery::enroll(std::span<const PersonFiles> people, const EnrollOptions& options) {
  std::vector<PersonFiles> wanted;
  for (const PersonFiles& person : people) {
    bool was_forgotten = false;
    if (!person.regions.empty())
      people_->read([&](const GalleryDatabase& file) { was_forgotten = file.was_forgotten(person.name); });
    if (!was_forgotten) {
      wanted.push_back(person);
    } else if (options.warn) {
      options.warn(person.name +
                   " was forgotten, so their tags are passed over until they are enrolled in another way");
    }
  }
  return enroll_files(Internals::stills(models_), *people_, wanted, options);
}

Verification Gallery::verify(std::string_view name, const fs::path& photo, const NamingOptions& options) const {
  const Image picture = read_photo(photo);
  try {
    return verify(name, picture.view(), options);
  } catch (const Error& error) {
    if (error.code() != Errc::no_usable_face || !error.file().empty()) throw;
    throw Error(error.code(), photo, error.cause());
  }
}

Additions Gallery::import_vectors(const fs::path& npy_file, const fs::path& names_file, const WarningSink& warn,
                                  const ProgressSink& progress) {
  return l1face::import_vectors(*people_, embedder_of(Internals::networks(models_)), NpyMatrix(npy_file), names_file,
                                warn, progress);
}

std::optional<Precision> Gallery::try_int8(std::span<const fs::path> photos) const {
  std::optional<Precision> verdict = models_.try_int8(photos);
  if (!verdict)
    people_->read(
        [&](const GalleryDatabase& file) { verdict = settle_precision(Internals::stills(models_), {}, &file); });
  return verdict;
}

}  // namespace l1face
