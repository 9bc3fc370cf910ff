// The C types that the parts of the library share.
#pragma once

#include <l1face.h>
#include <l1face/gallery.h>

#include "engine/capi/boundary.h"

struct l1face_models {
  l1face::Models models;
};

struct l1face_gallery {
  l1face::Gallery gallery;
};

namespace l1face::capi {

inline ImageView view_of(const l1face_image* image) {
  static_assert(static_cast<int>(PixelFormat::grey) == L1FACE_GREY &&
                static_cast<int>(PixelFormat::bgra) == L1FACE_BGRA);
  ImageView view{one_of(number_in(given(image, "the picture")->format), PixelFormat::bgra, "pixel format"),
                 image->width, image->height};
  view.colour = {one_of(number_in(image->matrix), ColourSpace::Matrix::bt2020, "YUV matrix"), image->full_range != 0};
  for (size_t i = 0; i < view.planes.size(); ++i) {
    view.planes[i] = {image->planes[i], image->strides[i] != 0 ? image->strides[i] : view.row_bytes(i)};
  }
  return view;
}

inline EnrollOptions enroll_options(unsigned flags) {
  if (flags > L1FACE_NO_CROPS) throw Error(Errc::invalid_argument, "the flags are unknown");
  return {.keep_crops = flags == 0};
}

/// With which `visit` hears of an enrolment, unless that fails.
inline EnrollOptions enroll_options(unsigned flags, l1face_enrolment_visitor* visit, void* context) {
  static_assert(static_cast<int>(EnrolmentDoubt::Kind::lookalike) == L1FACE_LOOKALIKE);
  EnrollOptions options = enroll_options(flags);
  options.report = [visit = given(visit, "visit"), context](const Enrolment& done) {
    std::vector<l1face_doubt> doubts;
    doubts.reserve(done.doubts.size());
    for (const EnrolmentDoubt& doubt : done.doubts) {
      doubts.push_back({static_cast<l1face_doubt_kind>(doubt.kind), doubt.template_id,
                        doubt.other.empty() ? nullptr : doubt.other.c_str(), doubt.cosine, doubt.message.c_str()});
    }
    const l1face_enrolment told{done.name.c_str(), done.templates.data(), done.added, doubts.data(), doubts.size()};
    if (done.failures.empty()) visit(context, &told);
  };
  return options;
}

inline NamingOptions naming_of(const l1face_naming* naming) {
  NamingOptions options;
  if (naming == nullptr) return options;
  if (naming->false_alarm != 0) options.false_alarm = naming->false_alarm;
  if (naming->threshold != 0) options.threshold = naming->threshold;
  options.search_mode = one_of(number_in(naming->search_mode), SearchMode::fast, "search mode");
  return options;
}

inline const char* c_name(const std::optional<std::string>& name) { return name ? name->c_str() : nullptr; }

template <class Text>
std::vector<Text> texts(const char* const* strings, size_t count, const char* name) {
  std::vector<Text> all;
  for (const char* text : rows(strings, count, 1, name)) all.emplace_back(given(text, name));
  return all;
}

}  // namespace l1face::capi
