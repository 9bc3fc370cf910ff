// What is worth asking the user: near misses of naming and grouping, and names that were only just given.
#pragma once

#include "engine/archive/questions/catalogue.h"
#include "engine/archive/questions/overview.h"

namespace l1face {

struct FaceKey {
  int64_t file = 0;
  int64_t face = 0;
};

struct OpenQuestion {
  QuestionId id;
  int64_t file = 0;  ///< Of the face, if it is about one.
  float score = 0;
  float usefulness = 0;                   ///< How many faces an answer is expected to put right.
  std::vector<FaceKey> stranger_faces{};  ///< The best few of each side. Finding them reads all of their faces.
  std::vector<FaceKey> other_faces{};
};

/// The most useful first. It reads the groups' exemplars.
std::vector<OpenQuestion> open_questions(const Overview& overview, Catalogue& catalogue);
/// Those that a later overview has not settled.
std::vector<const OpenQuestion*> still_open(std::span<const OpenQuestion> questions, const Overview& overview);
/// Those that ask whether a stranger is `person`, or else anyone enrolled, in the order of Collection::doubts().
std::vector<const OpenQuestion*> doubts_among(std::vector<const OpenQuestion*> questions, std::optional<Who> person);
/// Requires that it is still open.
Question question_for(const OpenQuestion& asked, const Overview& overview);

}  // namespace l1face
