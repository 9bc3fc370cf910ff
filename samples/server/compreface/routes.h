// CompreFace's REST API over the user's gallery. A subject is a person, and an example is a template.
#pragma once

#include <l1face/gallery.h>

#include "samples/server/compreface/protocol.h"

namespace l1face::server::compreface {

/// `gallery` must outlive the router.
void add_subject_routes(Router& router, Gallery& gallery, bool may_delete_all);
void add_matching_routes(Router& router, const Gallery& gallery, const NamingOptions& naming);

/// The largest first, by `det_prob_threshold`. Throws if there is none.
std::vector<DetectedFace> faces_in(const Image& picture, const Request& request, const Models& models);
/// Throws unless there is exactly one.
DetectedFace only_face_in(const Image& picture, const Request& request, const Models& models);

}  // namespace l1face::server::compreface
