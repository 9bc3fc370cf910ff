// The way of every face into a gallery. One thread uses an Enroller.
#pragma once

#include <l1face/enrolment.h>

#include "engine/gallery/watched_gallery.h"
#include "engine/identity/namer.h"
#include "engine/people/admission.h"
#include "engine/vision/stills.h"

namespace l1face {

class Enroller {
 public:
  /// Both must outlive the enroller.
  Enroller(Stills& stills, WatchedGallery& gallery, EnrollOptions options);

  /// Adds each person's new faces in one transaction. A bad file does not stop the others.
  std::vector<Enrolment> enroll(std::span<const PersonFiles> people);
  /// The subject among `candidates`, who come from no file. Throws if none of their faces is fit.
  Enrolment enroll(std::string_view name, std::vector<Candidate> candidates, const std::string& source = "");
  /// The templates that this would add. `corrected` are about to lose theirs of this face, and so are no lookalikes.
  std::vector<Template> admit(const std::string& name, Candidate candidate, std::set<int64_t> corrected = {});

 private:
  /// What one file, picture or track has to offer.
  struct Offer {
    std::filesystem::path file;
    std::string source;
    std::vector<Candidate> candidates;
    bool is_enrolled = false;
    std::optional<Error> failure;
  };

  bool has_source(const std::string& name, const std::string& source) const;
  Offer read(const PersonFiles& person, size_t place, const ProgressSink& progress) const;
  /// Counts in `result` the offers that give none.
  std::vector<Template> admit(std::span<const Offer> offers, Enrolment& result);
  Enrolment add(const std::string& name, std::span<const Offer> offers);
  void warn_of_doubts(const std::string& name, const Offer& offer, const Admission& admitted,
                      std::span<const Embedding> known);
  std::optional<Match> lookalike_of(const std::string& name, std::span<const Template> faces);

  Stills& stills_;
  WatchedGallery& gallery_;
  EnrollOptions options_;
  std::optional<Likeness> likeness_;
  std::set<int64_t> corrected_;
};

}  // namespace l1face
