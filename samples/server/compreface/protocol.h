// CompreFace's way of asking and refusing.
#pragma once

#include <l1face/image.h>

#include "samples/server/http.h"

namespace l1face::server::compreface {

/// Its error codes, each of which implies a status.
enum class Code {
  other = 0,
  empty_field = 5,
  unknown_key = 10,
  unknown_image = 11,
  prediction_count = 12,
  missing_key = 20,
  file_type = 21,
  constraint = 26,
  no_face = 28,
  several_faces = 31,
  forbidden = 32,
  missing_parameter = 33,
  missing_part = 34,
  bad_argument = 36,
  embedding_size = 37,
  engine = 41,
  unknown_subject = 42,
  subject_exists = 43,
  unknown_embedding = 44,
};

struct Refusal : HttpError {
  Refusal(Code why, const std::string& message);
  Code code;
};

/// Whether the request is one of CompreFace's.
inline bool is_for(const Request& request) { return request.path.starts_with("/api/"); }
/// Throws unless it has the token: in its header, or in the path of a stored picture.
void check_key(const Request& request, const std::function<bool(std::string_view)>& is_token);
/// The response to the exception that is being handled.
Response refusal_of_exception();

/// From the part or the JSON field of that name.
Image picture_in(const Request& request, const std::string& name);
/// Takes "true" in any case.
bool flag_in(const Request& request, const std::string& name, bool otherwise);

/// A template's id in the form of a UUID, and back. What is no such UUID gives 0.
std::string image_id(int64_t id);
int64_t template_id(std::string_view uuid);

/// From 0 to 1. Clients have fixed limits, so whatever reaches `threshold` gets 0.6 or more, and the rest less than
/// 0.4.
double similarity(float cosine, float threshold);

}  // namespace l1face::server::compreface
