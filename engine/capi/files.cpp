// The functions that read a photo or a video.
#include <l1face/scan.h>

#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_photo {
  Image pixels;
  l1face_image image{L1FACE_BGR, pixels.width(), pixels.height(), {pixels.view().planes[0].data}};
};

l1face_status l1face_photo_load(const char* file, l1face_photo** photo) {
  return create(photo, [&] { return load_photo(given(file, "file")); });
}

l1face_status l1face_photo_decode(const void* bytes, size_t size, l1face_photo** photo) {
  return create(photo, [&] { return decode_photo({static_cast<const char*>(given(bytes, "bytes")), size}); });
}

const l1face_image* l1face_photo_image(const l1face_photo* photo) { return photo != nullptr ? &photo->image : nullptr; }
void l1face_photo_destroy(l1face_photo* photo) { delete photo; }

l1face_status l1face_gallery_enroll_file(l1face_gallery* gallery, const char* name, const char* file, unsigned flags,
                                         size_t* added) {
  return guarded([&] {
    set_if_wanted(
        added,
        given(gallery, "gallery")->gallery.enroll(given(name, "name"), given(file, "file"), enroll_options(flags)));
  });
}

l1face_status l1face_gallery_enroll_file_and_report(l1face_gallery* gallery, const char* name, const char* file,
                                                    unsigned flags, l1face_enrolment_visitor* visit, void* context) {
  return guarded([&] {
    given(gallery, "gallery")
        ->gallery.enroll(given(name, "name"), given(file, "file"), enroll_options(flags, visit, context));
  });
}
