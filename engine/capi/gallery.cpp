#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

namespace {

template <class Add>
l1face_status add_to(l1face_gallery* gallery, size_t* added, Add add) noexcept {
  return guarded([&] { set_if_wanted(added, add(given(gallery, "gallery")->gallery)); });
}

}  // namespace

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

l1face_status l1face_gallery_enroll_and_report(l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                               unsigned flags, l1face_enrolment_visitor* visit, void* context) {
  return guarded([&] {
    given(gallery, "gallery")
        ->gallery.enroll(given(name, "name"), view_of(picture), enroll_options(flags, visit, context));
  });
}

l1face_status l1face_gallery_verify(const l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                    const l1face_naming* naming, float* score, int* same) {
  return guarded([&] {
    const Verification result =
        given(gallery, "gallery")->gallery.verify(given(name, "name"), view_of(picture), naming_of(naming));
    set_if_wanted(score, result.score);
    set_if_wanted(same, result.same);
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

l1face_status l1face_gallery_count_to_forget(const l1face_gallery* gallery, const char* name,
                                             l1face_store_visitor* visit, void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const StoreReport& store : given(gallery, "gallery")->gallery.count_to_forget(given(name, "name")).stores)
      visit(context, store.file.c_str(), store.faces, store.problem ? store.problem->cause() : nullptr);
  });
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

l1face_status l1face_gallery_templates(const l1face_gallery* gallery, const char* name, l1face_template_visitor* visit,
                                       void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const PersonTemplate& face : given(gallery, "gallery")->gallery.templates(given(name, "name")))
      visit(context, face.id, face.vector.data(), face.jpeg.data(), face.jpeg.size());
  });
}

l1face_status l1face_gallery_remove_template(l1face_gallery* gallery, int64_t id) {
  return guarded([&] { given(gallery, "gallery")->gallery.remove_template(id); });
}

l1face_status l1face_gallery_search(const l1face_gallery* gallery, const float* vectors, size_t count, size_t k,
                                    const l1face_naming* naming, l1face_match_visitor* visit, void* context) {
  return guarded([&] {
    given(visit, "visit");
    const Gallery& people = given(gallery, "gallery")->gallery;
    const auto found = people.search(rows(vectors, count, people.models().dim(), "vectors"), k, naming_of(naming));
    for (size_t row = 0; row < found.size(); ++row) {
      for (const NamedMatch& match : found[row]) visit(context, row, match.name.c_str(), match.score, match.matched);
    }
  });
}
