#include <l1face/recognizer.h>

#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_recognizer {
  Gallery gallery;
  NamingOptions naming{};
  std::optional<float> min_face{};
  Recognizer recognizer{gallery};

  // The last answer, and what it points into.
  std::vector<l1face_face> faces{};
  FrameResult tracked{};
  std::vector<IdentifiedFace> identified{};

  /// `fill` adds to `faces`.
  template <class Fill>
  static l1face_status answer(l1face_recognizer* self, const l1face_face** faces, size_t* count, Fill fill) noexcept {
    return guarded([&] {
      *given(faces, "faces") = nullptr;
      *given(count, "count") = 0;
      given(self, "recognizer")->faces.clear();
      fill();
      *faces = self->faces.data();
      *count = self->faces.size();
    });
  }

  template <class Face>
  l1face_face& add(const Face& face) {
    const Box& box = face.box;
    return faces.emplace_back(l1face_face{box.x, box.y, box.width, box.height, c_name(face.name), face.score, 0, 0,
                                          face.embedding.data(), &face.landmarks[0].x, face.confidence, face.quality,
                                          c_name(face.maybe)});
  }
};

l1face_status l1face_recognizer_create(const l1face_gallery* gallery, l1face_recognizer** recognizer) {
  return create(recognizer, [&] { return given(gallery, "gallery")->gallery; });
}

void l1face_recognizer_destroy(l1face_recognizer* recognizer) { delete recognizer; }

l1face_status l1face_recognizer_set(l1face_recognizer* recognizer, l1face_option option, double value) {
  return guarded([&] {
    NamingOptions naming = given(recognizer, "recognizer")->naming;
    std::optional<float> min_face = recognizer->min_face;
    switch (one_of(number_in(option), L1FACE_OPTION_SEARCH_MODE, "option")) {
      case L1FACE_OPTION_FALSE_ALARM:
        naming.false_alarm = static_cast<float>(value);
        naming.threshold.reset();
        break;
      case L1FACE_OPTION_THRESHOLD:
        naming.threshold = static_cast<float>(value);
        break;
      case L1FACE_OPTION_MIN_FACE:
        min_face = static_cast<float>(value);
        break;
      case L1FACE_OPTION_SEARCH_MODE:
        naming.search_mode = one_of(value, SearchMode::fast, "search mode");
        break;
    }
    recognizer->recognizer = Recognizer(recognizer->gallery, naming, min_face);
    recognizer->naming = naming;
    recognizer->min_face = min_face;
  });
}

l1face_status l1face_recognizer_reset(l1face_recognizer* recognizer) {
  return guarded([&] { given(recognizer, "recognizer")->recognizer.reset(); });
}

l1face_status l1face_recognizer_track(l1face_recognizer* recognizer, const l1face_image* frame, double time,
                                      const l1face_face** faces, size_t* count) {
  return l1face_recognizer::answer(recognizer, faces, count, [&] {
    recognizer->tracked = recognizer->recognizer.track(view_of(frame), time);
    for (const TrackedFace& face : recognizer->tracked.faces) {
      l1face_face& added = recognizer->add(face);
      added.track = face.track;
      added.unknown = face.unknown;
    }
  });
}

l1face_status l1face_recognizer_identify(l1face_recognizer* recognizer, const l1face_image* picture,
                                         const l1face_face** faces, size_t* count) {
  return l1face_recognizer::answer(recognizer, faces, count, [&] {
    recognizer->identified = recognizer->recognizer.identify(view_of(picture));
    for (const IdentifiedFace& face : recognizer->identified) recognizer->add(face);
  });
}
