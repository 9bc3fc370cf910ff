// The way of every face into a gallery. One thread uses an Enroller.
#pragma once

#include <l1face/enrolment.h>

#include "engine/enrolment/admission.h"
#include "engine/gallery/watched_gallery.h"
#include "engine/identity/namer.h"
#include "engine/vision/stills.h"

namespace l1face {

/// Whether the person has been enrolled from that source.
bool has_source(WatchedGallery& gallery, const std::string& name, const std::string& source);

/// Completes what Enroller::admit() has begun, once its templates have been added.
Enrolment with_additions(Enrolment admitted, const Additions& additions);

class Enroller {
 public:
  /// What one file, picture or track has to offer.
  struct Offer {
    std::filesystem::path file;
    std::string source;
    std::vector<Candidate> candidates;
    bool is_enrolled = false;
    std::optional<Error> failure;
  };

  /// Both must outlive the enroller.
  Enroller(Stills& stills, WatchedGallery& gallery, EnrollOptions options);

  /// Adds the person's new faces in one transaction. A bad offer does not stop the others.
  Enrolment add(const std::string& name, std::span<const Offer> offers);
  /// The subject among `candidates`, who come from no file. Throws if none of their faces is fit.
  Enrolment enroll(std::string_view name, std::vector<Candidate> candidates, const std::string& source = "");
  /// The templates that this would add for `result.name`. `corrected` are about to lose theirs of this face, and so are
  /// no lookalikes.
  std::vector<Template> admit(Candidate candidate, std::set<int64_t> corrected, Enrolment& result);

 private:
  /// Counts in `result` the offers that give none. Its doubts have their templates' places for ids.
  std::vector<Template> admit(std::span<const Offer> offers, Enrolment& result);
  std::vector<EnrolmentDoubt> doubts_about(const std::string& name, const Admission& admitted,
                                           std::span<const Embedding> known);
  /// A name and its cosine.
  std::optional<std::pair<std::string, float>> lookalike_of(const std::string& name, std::span<const Template> faces);

  Stills& stills_;
  WatchedGallery& gallery_;
  EnrollOptions options_;
  std::optional<Likeness> likeness_;
  std::set<int64_t> corrected_;
};

}  // namespace l1face
