#include "engine/people/enroll_files.h"

#include <map>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "engine/core/workers.h"
#include "engine/gallery/people_table.h"
#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/people/face_samples.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// In a batch: enough to keep the workers busy, and few enough that their faces fit in memory while the disk catches
/// up.
constexpr size_t kFilesAWorker = 64;

Enroller::Offer read_offer(Stills& stills, WatchedGallery& gallery, const PersonFiles& person, size_t place,
                           const ProgressSink& progress) {
  const std::string& name = person.name;
  const fs::path& file = person.files[place];
  Enroller::Offer offer{file};
  try {
    about_file(file, [&] {
      if (!gallery.find(canonical_name(name))) refuse_strangers_label(canonical_name(name));
    });
    require_media(file);
    offer.source = sha256_of_file(file);
    offer.is_enrolled = has_source(gallery, name, offer.source);
    if (offer.is_enrolled) return offer;
    offer.candidates = about_file(file, [&] {
      if (person.regions.empty()) return sample_faces(stills, file, progress);
      return std::vector{sample_face_in(stills, file, person.regions[place])};
    });
  } catch (const Error& error) {
    if (error.file() == gallery.path()) throw;
    offer.failure = error;
  }
  return offer;
}

}  // namespace

std::vector<PersonFiles> people_in(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) throw Error(Errc::not_found, folder, "no such folder");
  if (!fs::is_directory(folder, ignored)) throw Error(Errc::bad_format, folder, "not a folder");

  std::map<std::string, std::vector<fs::path>> photos_by_name;
  for (const fs::path& file : find_media(folder, {})) {
    const fs::path inside = file.lexically_relative(folder);
    // A video among the people's folders is more likely the footage to scan.
    if (!inside.has_parent_path() && !counts_as_photo(file)) continue;
    photos_by_name[inside.has_parent_path() ? *inside.begin() : inside.stem()].push_back(file);
  }
  if (photos_by_name.empty()) throw Error(Errc::not_found, folder, "the folder holds no photos");

  std::vector<PersonFiles> people;
  people.reserve(photos_by_name.size());
  for (auto& [name, photos] : photos_by_name) people.push_back({name, std::move(photos)});
  return people;
}

std::vector<Enrolment> enroll_files(Stills& stills, WatchedGallery& gallery, std::span<const PersonFiles> people,
                                    const EnrollOptions& options) {
  Enroller enroller(stills, gallery, options);
  std::vector<std::pair<const PersonFiles*, size_t>> files;
  for (const PersonFiles& person : people) {
    if (!person.regions.empty() && person.regions.size() != person.files.size())
      throw Error(Errc::invalid_argument, "a person needs a region for each of their files, or for none");
    for (size_t place = 0; place < person.files.size(); ++place) files.emplace_back(&person, place);
  }
  std::vector<Enrolment> results;
  std::vector<Enroller::Offer> offers;  // Of the first person who has no result yet.
  const auto add_those_read = [&] {
    while (results.size() < people.size() && offers.size() == people[results.size()].files.size()) {
      results.push_back(enroller.add(people[results.size()].name, std::exchange(offers, {})));
      if (options.report) options.report(results.back());
    }
  };
  add_those_read();
  const size_t batch_size = kFilesAWorker * worker_count(options.threads);
  for (size_t first = 0; first < files.size(); first += batch_size) {
    std::vector<Enroller::Offer> batch(std::min(batch_size, files.size() - first));
    const auto work = [&](size_t i, const ProgressSink& progress) {
      batch[i] = read_offer(stills, gallery, *files[first + i].first, files[first + i].second, progress);
    };
    const auto finished = [&](size_t i) {
      offers.push_back(std::move(batch[i]));
      add_those_read();
    };
    const auto progress = [&](double share) {
      if (options.progress) options.progress((first + share * batch.size()) / files.size());
    };
    progress(0);
    run_on_workers({batch.size(), options.threads, work, finished, true, progress});
  }
  return results;
}

}  // namespace l1face
