#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

namespace {

EnrollOptions enroll_options(unsigned flags) {
  if (flags > L1FACE_NO_CROPS) throw Error(Errc::invalid_argument, "the flags are unknown");
  return {.keep_crops = flags == 0};
}

template <class Add>
l1face_status add_to(l1face_gallery* gallery, size_t* added, Add add) noexcept {
  return guarded([&] {
    const size_t templates = add(given(gallery, "gallery")->gallery);
    if (added != nullptr) *added = templates;
  });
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

l1face_status l1face_gallery_open(const char* file, const l1face_models* models, l1face_gallery** gallery) {
  return create(gallery, [&] {
    return Gallery(file != nullptr ? file : Gallery::default_file(), given(models, "models")->models);
  });
}

l1face_status l1face_gallery_open_in_memory(const l1face_models* models, l1face_gallery** gallery) {
  return create(gallery, [&] { return Gallery::in_memory(given(models, "models")->models); });
}

void l1face_gallery_destroy(l1face_gallery* gallery) { delete gallery; }

l1face_status l1face_gallery_enroll(l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                    unsigned flags, size_t* added) {
  return add_to(gallery, added, [&](Gallery& people) {
    return people.enroll(given(name, "name"), view_of(picture), enroll_options(flags));
  });
}

l1face_status l1face_gallery_enroll_file(l1face_gallery* gallery, const char* name, const char* file, unsigned flags,
                                         size_t* added) {
  return add_to(gallery, added, [&](Gallery& people) {
    return people.enroll(given(name, "name"), given(file, "file"), enroll_options(flags));
  });
}

l1face_status l1face_gallery_add(l1face_gallery* gallery, const char* name, const float* vectors, size_t count,
                                 size_t* added) {
  return add_to(gallery, added, [&](Gallery& people) {
    const std::span<const float> values = rows(vectors, count, people.models().dim(), "vectors");
    return people.add(std::vector<std::string>(count, given(name, "name")), values);
  });
}

l1face_status l1face_gallery_rename(l1face_gallery* gallery, const char* name, const char* new_name) {
  return guarded([&] { given(gallery, "gallery")->gallery.rename(given(name, "name"), given(new_name, "new_name")); });
}

l1face_status l1face_gallery_merge(l1face_gallery* gallery, const char* name, const char* into) {
  return guarded([&] { given(gallery, "gallery")->gallery.merge(given(name, "name"), given(into, "into")); });
}

l1face_status l1face_gallery_forget(l1face_gallery* gallery, const char* name) {
  return guarded([&] { given(gallery, "gallery")->gallery.forget(given(name, "name")); });
}

l1face_status l1face_gallery_refresh(l1face_gallery* gallery) {
  return guarded([&] { given(gallery, "gallery")->gallery.refresh(); });
}

l1face_status l1face_gallery_list(const l1face_gallery* gallery, l1face_person_visitor* visit, void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const Person& person : given(gallery, "gallery")->gallery.people())
      visit(context, person.name.c_str(), person.templates);
  });
}
