#include "samples/server/people_routes.h"

#include <l1face/scan.h>

#include "samples/server/views.h"

namespace l1face::server {
namespace {

constexpr size_t kMostFacesAtOnce = 10'000;

Who subject_of(const Request& request) { return subject_from(request.parts.at("subject")); }
Response changed(const Change& change) { return json(json_of(change)); }

std::vector<int64_t> faces_in(const Json& body) {
  const Json& faces = body.at("faces");
  if (!faces.is_array() || faces.size() > kMostFacesAtOnce || !std::ranges::all_of(faces, &Json::is_number_integer))
    throw HttpError(400, "faces must be a list of up to " + std::to_string(kMostFacesAtOnce) + " ids");
  return faces;
}

/// The ids in a list of the body, which may be left out.
template <class Id>
std::vector<Id> ids_in(const Json& body, const std::string& key, Id (*parse)(std::string_view)) {
  const Json ids = body.value(key, Json::array());
  if (!ids.is_array() || ids.size() > kMostFacesAtOnce)
    throw HttpError(400, key + " must be a list of up to " + std::to_string(kMostFacesAtOnce) + " ids");
  std::vector<Id> parsed;
  for (const Json& id : ids) parsed.push_back(parse(id.get<std::string>()));
  return parsed;
}

Shelf shelf_of(const Request& request) {
  const std::string kind =
      request.choice("kind", {"people", "strangers", "hidden", "seen_again", "seen_once"}).value_or("people");
  static const std::map<std::string, Shelf> kShelves{{"people", Shelf::people},
                                                     {"strangers", Shelf::strangers},
                                                     {"hidden", Shelf::hidden},
                                                     {"seen_again", Shelf::seen_again},
                                                     {"seen_once", Shelf::seen_once}};
  return kShelves.at(kind);
}

/// For a change whose arguments are known to be sound, so that only the state of things can be against it.
Response unless_in_conflict(const std::function<Change()>& change) try {
  return changed(change());
} catch (const Error& error) {
  if (error.code() != Errc::invalid_argument) throw;
  throw HttpError(409, error.cause());
}

void add_subject_routes(Router& router, Collection& collection, Gallery& gallery) {
  router.add("GET", "/v1/subjects", [&](const Request& request) {
    return json(json_of(collection.profiles(shelf_of(request), request.text("q").value_or(""), request.page())));
  });
  router.add("GET", "/v1/subjects/{subject}", [&](const Request& request) {
    const Profile profile = collection.profile(subject_of(request));
    Json answer = json_of(profile);
    Json& templates = answer["templates"] = Json::array();
    for (const PersonTemplate& face : profile.name ? gallery.templates(*profile.name) : std::vector<PersonTemplate>())
      templates.push_back({{"id", face.id}, {"picture", face.jpeg.empty() ? Json() : Json(template_route(face.id))}});
    return json(answer);
  });
  router.add("GET", "/v1/subjects/{subject}/faces", [&](const Request& request) {
    return json(json_of(collection.faces(subject_of(request), request.page())));
  });
  router.add("GET", "/v1/subjects/{subject}/likeliest", [&](const Request& request) {
    return json({{"items", json_of(collection.likeliest(subject_of(request), request.page().limit))}});
  });
  router.add("PUT", "/v1/subjects/{subject}/name", [&](const Request& request) {
    const std::string name = canonical_name(request.json().at("name").get<std::string>());
    return unless_in_conflict([&] { return collection.name(subject_of(request), name); });
  });
  router.add("POST", "/v1/subjects/{subject}/merge", [&](const Request& request) {
    return changed(collection.merge(subject_of(request), subject_from(request.json().at("into").get<std::string>())));
  });
  router.add("PUT", "/v1/subjects/{subject}/hidden", [&](const Request& request) {
    return changed(collection.set_hidden(subject_of(request), request.json().at("hidden").get<bool>()));
  });
}

void add_selection_routes(Router& router, Collection& collection) {
  router.add("POST", "/v1/selection/name", [&](const Request& request) {
    const Json body = request.json();
    return changed(collection.name(ids_in(body, "subjects", subject_from), body.at("name").get<std::string>()));
  });
  router.add("POST", "/v1/selection/merge", [&](const Request& request) {
    const Json body = request.json();
    return changed(
        collection.merge(ids_in(body, "subjects", subject_from), subject_from(body.at("into").get<std::string>())));
  });
  router.add("POST", "/v1/selection/hidden", [&](const Request& request) {
    const Json body = request.json();
    return changed(collection.set_hidden(ids_in(body, "subjects", subject_from), body.at("hidden").get<bool>()));
  });
}

void add_question_routes(Router& router, Collection& collection) {
  router.add("GET", "/v1/questions",
             [&](const Request& request) { return json(json_of(collection.questions(request.page()))); });
  router.add("PUT", "/v1/questions/{question}", [&](const Request& request) {
    return changed(
        collection.answer(question_from(request.parts.at("question")), request.json().at("same").get<bool>()));
  });
  router.add("GET", "/v1/doubts", [&](const Request& request) {
    const std::optional<std::string> person = request.text("person");
    return json(
        json_of(collection.doubts(person ? std::optional(subject_from(*person)) : std::nullopt, request.page())));
  });
  router.add("POST", "/v1/doubts", [&](const Request& request) {
    const Json body = request.json();
    return changed(collection.settle(ids_in(body, "yes", question_from), ids_in(body, "no", question_from)));
  });
}

void add_template_routes(Router& router, Collection& collection, Gallery& gallery) {
  const auto enroll = [&](const Request& request) {
    const std::string name = canonical_name(request.text("name").value_or(""));
    const Image photo = decode_photo(request.body);
    return changed(
        collection.enroll(name, [&](const EnrollOptions& options) { gallery.enroll(name, photo.view(), options); }));
  };
  router.add("POST", "/v1/templates", enroll, Cost::heavy);
  router.add("DELETE", "/v1/templates/{id}",
             [&](const Request& request) { return changed(collection.remove_template(request.id())); });
  router.add("GET", "/v1/templates/{id}/picture",
             [&](const Request& request) { return jpeg(gallery.template_picture(request.id())); });
}

void add_face_routes(Router& router, Collection& collection) {
  router.add("GET", "/v1/faces/{id}/picture",
             [&](const Request& request) { return jpeg(collection.face_picture(request.id())); });
  router.add("GET", "/v1/faces/{id}/cover",
             [&](const Request& request) { return jpeg(collection.cover_picture(request.id())); });
  router.add("POST", "/v1/faces/{id}/cover",
             [&](const Request& request) { return changed(collection.set_cover(request.id())); });
  router.add("GET", "/v1/faces/new",
             [&](const Request& request) { return json(json_of(collection.new_faces(request.page()))); });
  router.add("POST", "/v1/faces/reject",
             [&](const Request& request) { return changed(collection.reject(faces_in(request.json()))); });
  router.add("POST", "/v1/faces/dismiss",
             [&](const Request& request) { return changed(collection.dismiss(faces_in(request.json()))); });
  router.add("POST", "/v1/faces/move", [&](const Request& request) {
    const Json body = request.json();
    if (body.contains("name") == body.contains("subject")) throw HttpError(400, "give either a name or a subject");
    if (body.contains("name")) return changed(collection.move(faces_in(body), body.at("name").get<std::string>()));
    return changed(collection.move(faces_in(body), subject_from(body.at("subject").get<std::string>())));
  });
}

}  // namespace

void add_people_routes(Router& router, Collection& collection, Gallery& gallery, ExportJob& exports) {
  add_subject_routes(router, collection, gallery);
  add_template_routes(router, collection, gallery);
  add_face_routes(router, collection);
  add_selection_routes(router, collection);
  add_question_routes(router, collection);
  router.add("GET", "/v1/subjects/{subject}/traces",
             [&](const Request& request) { return json(json_of(collection.count_to_forget(subject_of(request)))); });
  router.add("DELETE", "/v1/subjects/{subject}", [&](const Request& request) {
    const Who who = collection.profile(subject_of(request)).who;
    exports.stop();
    return changed(collection.forget(who));
  });
  router.add("DELETE", "/v1/changes/{id}",
             [&](const Request& request) { return unless_in_conflict([&] { return collection.undo(request.id()); }); });
}

}  // namespace l1face::server
