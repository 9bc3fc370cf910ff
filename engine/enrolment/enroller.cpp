#include "engine/enrolment/enroller.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/enrolment/stored_faces.h"
#include "engine/gallery/folded_text.h"
#include "engine/gallery/people_table.h"

namespace l1face {
namespace {

/// Up to this size an exact search costs far less than the embedding that it follows.
constexpr size_t kMaxExactLookalikes = 300'000;

}  // namespace

bool has_source(WatchedGallery& gallery, const std::string& name, const std::string& source) {
  bool found = false;
  gallery.read([&](const GalleryDatabase& file) { found = file.has_source(name, source); });
  return found;
}

Enrolment with_additions(Enrolment admitted, const Additions& additions) {
  admitted.added = additions.added;
  admitted.repeated += additions.repeated;
  std::ranges::remove_copy(additions.ids, std::back_inserter(admitted.templates), 0);
  for (EnrolmentDoubt& doubt : admitted.doubts) doubt.template_id = additions.ids.at(doubt.template_id);
  std::erase_if(admitted.doubts, [](const EnrolmentDoubt& doubt) { return doubt.template_id == 0; });
  return admitted;
}

Enroller::Enroller(Stills& stills, WatchedGallery& gallery, EnrollOptions options)
    : stills_(stills), gallery_(gallery), options_(std::move(options)) {}

Enrolment Enroller::enroll(std::string_view name, std::vector<Candidate> candidates, const std::string& source) {
  Enrolment result = add(canonical_name(name), std::array{Offer{"", source, std::move(candidates)}});
  if (!result.failures.empty()) throw Error(result.failures.front());
  return result;
}

std::vector<Template> Enroller::admit(Candidate candidate, std::set<int64_t> corrected, Enrolment& result) {
  corrected_ = std::move(corrected);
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
    } else if (offer.is_enrolled || !seen.insert(offer.source).second || has_source(gallery_, name, offer.source)) {
      ++result.repeated;
    } else {
      fresh.push_back(&offer);
    }
  }
  if (result.failures.size() == offers.size()) return {};  // The name itself may be their cause.
  const std::optional<Person> person = gallery_.find(name);
  if (person) result.name = person->name;
  const std::string spelling = person ? person->name : canonical_name(name);
  if (fresh.empty()) return {};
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
    for (EnrolmentDoubt& doubt : doubts_about(spelling, admitted, known)) {
      doubt.template_id = std::ssize(templates);
      doubt.message = fmt::format("{}enrolled as {}, but {}", offer->file.empty() ? "" : offer->file.string() + ": ",
                                  spelling, doubt.message);
      if (options_.warn) options_.warn(doubt.message);
      result.doubts.push_back(std::move(doubt));
    }
    for (Template& face : admitted.templates) {
      known.push_back(face.vector);
      if (!options_.keep_crops) face.crop.reset();
      templates.push_back(std::move(face));
    }
  }
  return templates;
}

Enrolment Enroller::add(const std::string& name, std::span<const Offer> offers) {
  gallery_.refresh();  // A lookalike may be one whom another program has enrolled.
  Enrolment result{name};
  const std::vector<Template> templates = admit(offers, result);
  if (templates.empty()) return result;

  return with_additions(std::move(result),
                        gallery_.add(embedder_of(stills_.models()), GalleryDatabase::feed_of(name, templates)));
}

std::vector<EnrolmentDoubt> Enroller::doubts_about(const std::string& name, const Admission& admitted,
                                                   std::span<const Embedding> known) {
  using enum EnrolmentDoubt::Kind;
  std::vector<EnrolmentDoubt> doubts;
  float nearest_own = -1;
  for (const Template& face : admitted.templates) {
    for (const Embedding& vector : known) nearest_own = std::max(nearest_own, dot(face.vector, unit_vector(vector)));
  }
  if (!known.empty() && nearest_own < stills_.models().pack().pair_threshold) {
    doubts.push_back(
        {.kind = unlike_their_others,
         .cosine = nearest_own,
         .message = fmt::format(
             "matches none of their other faces (cosine {:.3f}); if one is someone else's, remove that template",
             nearest_own)});
  }
  if (admitted.has_dark_glasses) {
    doubts.push_back({.kind = dark_glasses,
                      .message = "seems to wear dark glasses, and may match strangers who do; prefer a photo without"});
  }
  if (const auto other = lookalike_of(name, admitted.templates)) {
    const auto& [their_name, cosine] = *other;
    doubts.push_back({.kind = lookalike,
                      .other = their_name,
                      .cosine = cosine,
                      .message = fmt::format("also matches {} (cosine {:.3f}); check that they are two people",
                                             their_name, cosine)});
  }
  return doubts;
}

std::optional<std::pair<std::string, float>> Enroller::lookalike_of(const std::string& name,
                                                                    std::span<const Template> faces) {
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
        return std::pair(std::string(roster->name(ids[i])), scores[i]);
    }
  }
  return std::nullopt;
}

}  // namespace l1face
