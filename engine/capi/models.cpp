#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

namespace {

/// Copies what `embed` returns to the caller's `vectors`.
template <class Embed>
l1face_status embed_into(const l1face_models* handle, size_t count, float* vectors, Embed embed) noexcept {
  return guarded([&] {
    const Models& models = given(handle, "models")->models;
    const std::span<float> out = rows(vectors, count, models.dim(), "vectors");
    std::ranges::copy(embed(models), out.begin());
  });
}

/// `Outline` is a Box or Landmarks, which are made of floats alone.
template <class Outline>
std::vector<Outline> places_from(const float* values, size_t count, const char* name) {
  const auto bytes = std::as_bytes(rows(values, count, sizeof(Outline) / sizeof(float), name));
  std::vector<Outline> places(count);
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(places)).begin());
  return places;
}

}  // namespace

l1face_status l1face_models_load(const char* pack, const char* folder, unsigned flags, l1face_models** models) {
  return create(models, [&] {
    ModelOptions options{pack != nullptr ? pack : "", folder != nullptr ? folder : "",
                         (flags & L1FACE_ALLOW_DOWNLOAD) != 0};
    if (const unsigned forced = flags & ~unsigned{L1FACE_ALLOW_DOWNLOAD}; forced != 0) {
      if (forced != L1FACE_FORCE_FP32 && forced != L1FACE_FORCE_INT8)
        throw Error(Errc::invalid_argument, "the flags are unknown, or force two precisions");
      options.precision = forced == L1FACE_FORCE_FP32 ? Precision::fp32 : Precision::int8;
    }
    return Models(options);
  });
}

size_t l1face_models_dim(const l1face_models* models) { return models != nullptr ? models->models.dim() : 0; }
void l1face_models_destroy(l1face_models* models) { delete models; }
int l1face_models_crop_size(const l1face_models* models) { return models != nullptr ? models->models.crop_size() : 0; }

l1face_status l1face_models_detect(const l1face_models* models, const l1face_image* picture, l1face_face_visitor* visit,
                                   void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const auto& [box, landmarks, confidence, quality] : given(models, "models")->models.detect(view_of(picture))) {
      const l1face_face face{.x = box.x,
                             .y = box.y,
                             .width = box.width,
                             .height = box.height,
                             .landmarks = &landmarks[0].x,
                             .confidence = confidence,
                             .quality = quality};
      visit(context, &face);
    }
  });
}

l1face_status l1face_models_embed_landmarks(const l1face_models* models, const l1face_image* picture,
                                            const float* landmarks, size_t count, float* vectors) {
  return embed_into(models, count, vectors, [&](const Models& it) {
    return it.embed(view_of(picture), places_from<Landmarks>(landmarks, count, "landmarks"));
  });
}

l1face_status l1face_models_embed_boxes(const l1face_models* models, const l1face_image* picture, const float* boxes,
                                        size_t count, float* vectors) {
  return embed_into(models, count, vectors, [&](const Models& it) {
    return it.embed(view_of(picture), places_from<Box>(boxes, count, "boxes"));
  });
}

l1face_status l1face_models_embed_aligned(const l1face_models* models, const l1face_image* crops, size_t count,
                                          float* vectors) {
  return embed_into(models, count, vectors, [&](const Models& it) {
    std::vector<ImageView> views;
    for (const l1face_image& crop : rows(crops, count, 1, "crops")) views.push_back(view_of(&crop));
    return it.embed_aligned(views);
  });
}

l1face_status l1face_models_verify(const l1face_models* models, const l1face_image* a, const l1face_image* b,
                                   float* score, int* same) {
  return guarded([&] {
    const Verification result = given(models, "models")->models.verify(view_of(a), view_of(b));
    set_if_wanted(score, result.score);
    set_if_wanted(same, result.same);
  });
}
