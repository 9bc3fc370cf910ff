#include "engine/people/enroller.h"

#include <fmt/format.h>
#include <l1face/frame_result.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "engine/core/workers.h"
#include "engine/gallery/folded_text.h"
#include "engine/gallery/people_table.h"
#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/people/face_samples.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// In a batch: enough to keep the workers busy, and few enough that their faces fit in memory while the disk catches
/// up.
constexpr size_t kFilesAWorker = 64;
/// Up to this size an exact search costs far less than the embedding that it follows.
constexpr size_t kMaxExactLookalikes = 300'000;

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

Enroller::Enroller(Stills& stills, WatchedGallery& gallery, EnrollOptions options)
    : stills_(stills), gallery_(gallery), options_(std::move(options)) {}

std::vector<Enrolment> Enroller::enroll(std::span<const PersonFiles> people) {
  std::vector<std::pair<const PersonFiles*, size_t>> files;
  for (const PersonFiles& person : people) {
    if (!person.regions.empty() && person.regions.size() != person.files.size())
      throw Error(Errc::invalid_argument, "a person needs a region for each of their files, or for none");
    for (size_t place = 0; place < person.files.size(); ++place) files.emplace_back(&person, place);
  }
  std::vector<Enrolment> results;
  std::vector<Offer> offers;  // Of the first person who has no result yet.
  const auto add_those_read = [&] {
    while (results.size() < people.size() && offers.size() == people[results.size()].files.size()) {
      results.push_back(add(people[results.size()].name, std::exchange(offers, {})));
      if (options_.report) options_.report(results.back());
    }
  };
  add_those_read();
  const size_t batch_size = kFilesAWorker * worker_count(options_.threads);
  for (size_t first = 0; first < files.size(); first += batch_size) {
    std::vector<Offer> batch(std::min(batch_size, files.size() - first));
    const auto work = [&](size_t i, const ProgressSink& progress) {
      batch[i] = read(*files[first + i].first, files[first + i].second, progress);
    };
    const auto finished = [&](size_t i) {
      offers.push_back(std::move(batch[i]));
      add_those_read();
    };
    const auto progress = [&](double share) {
      if (options_.progress) options_.progress((first + share * batch.size()) / files.size());
    };
    progress(0);
    run_on_workers({batch.size(), options_.threads, work, finished, true, progress});
  }
  return results;
}

Enrolment Enroller::enroll(std::string_view name, std::vector<Candidate> candidates, const std::string& source) {
  Enrolment result = add(canonical_name(name), std::array{Offer{"", source, std::move(candidates)}});
  if (!result.failures.empty()) throw Error(result.failures.front());
  return result;
}

bool Enroller::has_source(const std::string& name, const std::string& source) const {
  bool found = false;
  gallery_.read([&](const GalleryDatabase& file) { found = file.has_source(name, source); });
  return found;
}

Enroller::Offer Enroller::read(const PersonFiles& person, size_t place, const ProgressSink& progress) const {
  const std::string& name = person.name;
  const fs::path& file = person.files[place];
  Offer offer{file};
  try {
    about_file(file, [&] {
      if (!gallery_.find(canonical_name(name))) refuse_strangers_label(canonical_name(name));
    });
    require_media(file);
    offer.source = sha256_of_file(file);
    offer.is_enrolled = has_source(name, offer.source);
    if (offer.is_enrolled) return offer;
    offer.candidates = about_file(file, [&] {
      if (person.regions.empty()) return sample_faces(stills_, file, progress);
      return std::vector{sample_face_in(stills_, file, person.regions[place])};
    });
  } catch (const Error& error) {
    if (error.file() == gallery_.path()) throw;
    offer.failure = error;
  }
  return offer;
}

std::vector<Template> Enroller::admit(const std::string& name, Candidate candidate, std::set<int64_t> corrected) {
  corrected_ = std::move(corrected);
  Enrolment result{name};
  std::vector<Template> templates = admit(std::array{Offer{"", "", {std::move(candidate)}}}, result);
  if (!result.failures.empty()) throw Error(result.failures.front());
  return templates;
}

std::vector<Template> Enroller::admit(std::span<const Offer> offers, Enrolment& result) {
  const std::string& name = result.name;
  std::vector<const Offer*> fresh;
  std::set<std::string> seen;
  for (const Offer& offer : offers) {
    if (offer.failure) {
      result.failures.push_back(*offer.failure);
    } else if (offer.is_enrolled || !seen.insert(offer.source).second || has_source(name, offer.source)) {
      ++result.repeated;
    } else {
      fresh.push_back(&offer);
    }
  }
  if (fresh.empty()) return {};
  const std::optional<Person> person = gallery_.find(name);
  const std::string spelling = person ? person->name : canonical_name(name);
  if (!person) refuse_strangers_label(spelling);

  std::vector<Embedding> known;
  gallery_.read([&](const GalleryDatabase& file) {
    for (Template& face : file.templates(name)) known.push_back(std::move(face.vector));
  });
  if (!person && !shows_anything(spelling) && options_.warn)
    options_.warn(fmt::format("the new name \"{}\" is invisible; rename the person", name));

  // Files that show one person come first, since they tell who is meant in the others.
  std::ranges::sort(fresh, {}, [](const Offer* offer) { return std::pair(offer->candidates.size(), offer->file); });
  std::vector<Template> templates;
  for (const Offer* offer : fresh) {
    Admission admitted;
    try {
      admitted = admit_subject(offer->candidates, known, stills_.models().pack().pair_threshold, offer->source);
    } catch (const Error& error) {
      result.failures.push_back(offer->file.empty() ? error : Error(error.code(), offer->file, error.cause()));
      continue;
    }
    if (options_.warn) warn_of_doubts(spelling, *offer, admitted, known);
    for (Template& face : admitted.templates) {
      known.push_back(face.vector);
      if (!options_.keep_crops) face.crop.reset();
      templates.push_back(std::move(face));
    }
  }
  if (person) result.name = person->name;
  return templates;
}

Enrolment Enroller::add(const std::string& name, std::span<const Offer> offers) {
  Enrolment result{name};
  const std::vector<Template> templates = admit(offers, result);
  if (templates.empty()) return result;

  const Additions additions = gallery_.add(embedder_of(stills_.models()), [&](const GalleryDatabase::Visitor& add) {
    for (const Template& face : templates) add(name, face);
  });
  result.added = additions.added;
  result.repeated += additions.repeated;
  return result;
}

void Enroller::warn_of_doubts(const std::string& name, const Offer& offer, const Admission& admitted,
                              std::span<const Embedding> known) {
  const auto warn = [&](const std::string& doubt) {
    options_.warn(
        fmt::format("{}enrolled as {}, but {}", offer.file.empty() ? "" : offer.file.string() + ": ", name, doubt));
  };
  float nearest_own = -1;
  for (const Template& face : admitted.templates) {
    for (const Embedding& vector : known) nearest_own = std::max(nearest_own, dot(face.vector, unit_vector(vector)));
  }
  if (!known.empty() && nearest_own < stills_.models().pack().pair_threshold) {
    warn(
        fmt::format("matches none of their other faces (cosine {:.3f}); if one is someone else's, remove that template",
                    nearest_own));
  }
  if (admitted.has_dark_glasses)
    warn("seems to wear dark glasses, and may match strangers who do; prefer a photo without");
  if (const std::optional<Match> other = lookalike_of(name, admitted.templates)) {
    warn(fmt::format("also matches {} (cosine {:.3f}); check that they are two people",
                     gallery_.roster()->name(other->id), other->score));
  }
}

std::optional<Match> Enroller::lookalike_of(const std::string& name, std::span<const Template> faces) {
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  // An estimate takes milliseconds, and changes only until its sample is full.
  if (!likeness_ || roster->people() <= Roster::kMaxSample) likeness_.emplace(stills_.models().pack(), *roster);
  const SearchOptions search{.mode = roster->size() <= kMaxExactLookalikes ? SearchMode::exact : SearchMode::fast,
                             .min_score = naming_threshold(*likeness_, *roster)};
  for (const Template& face : faces) {
    std::array<float, 2> scores{};  // One of the two may be the person's own.
    std::array<int64_t, 2> ids{};
    roster->index().search(face.vector, scores, ids, search);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != Index::kNoId && roster->name(ids[i]) != name && !corrected_.contains(ids[i]))
        return Match{ids[i], scores[i]};
    }
  }
  return std::nullopt;
}

}  // namespace l1face
