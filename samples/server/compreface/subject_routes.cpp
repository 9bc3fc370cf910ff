#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "samples/server/compreface/routes.h"

namespace l1face::server::compreface {
namespace {

constexpr int kCreated = 201;
constexpr int64_t kUsualPageSize = 20;
constexpr int64_t kLargestCount = std::numeric_limits<int32_t>::max();

Json example_json(const TemplateOwner& example) {
  return {{"image_id", image_id(example.id)}, {"subject", example.name}};
}

std::string subject_named(const std::optional<std::string>& text) {
  if (!text) throw Refusal(Code::missing_parameter, "Required parameter subject is missing");
  if (text->find_first_not_of(' ') == std::string::npos)
    throw Refusal(Code::empty_field, "the subject's name is empty");
  return canonical_name(*text);
}

std::string subject_in_body(const Request& request) {
  const Json body = request.json();
  return subject_named(body.contains("subject") && !body.at("subject").is_null() ? body.at("subject").get<std::string>()
                                                                                 : "");
}

/// Its deletions touch the gallery alone: a client of this API knows of no index.
class Subjects {
 public:
  Subjects(Gallery& gallery, bool may_delete_all) : gallery_(gallery), may_delete_all_(may_delete_all) {}

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (Person& person : gallery_.people()) names.push_back(std::move(person.name));
    std::ranges::sort(names);
    return names;
  }

  void create(const std::string& name) {
    if (gallery_.find(name)) throw Refusal(Code::subject_exists, "Subject already exists");
    gallery_.add_person(name);
  }

  bool rename(const std::string& name, const std::string& new_name) {
    const Person person = require(name);
    if (person.name == new_name) return false;
    gallery_.find(new_name).value_or(person).id != person.id ? gallery_.merge(name, new_name)
                                                             : gallery_.rename(name, new_name);
    return true;
  }

  void erase(const std::string& name) { gallery_.remove_people(std::array{require(name).id}); }

  size_t erase_all() {
    require_leave();
    std::vector<int64_t> ids;
    for (const Person& person : gallery_.people()) ids.push_back(person.id);
    gallery_.remove_people(ids);
    return ids.size();
  }

  /// Of everyone, if `name` is empty.
  size_t erase_examples_of(const std::string& name) {
    if (name.empty()) require_leave();
    const std::vector<TemplateOwner> examples = gallery_.template_owners(name);
    erase_examples(examples);
    return examples.size();
  }

  /// Their subjects stay.
  void erase_examples(std::span<const TemplateOwner> examples) {
    std::vector<int64_t> ids(examples.size());
    std::ranges::transform(examples, ids.begin(), &TemplateOwner::id);
    gallery_.remove_templates(ids);
  }

 private:
  Person require(const std::string& name) const {
    if (std::optional<Person> person = gallery_.find(name)) return std::move(*person);
    throw Refusal(Code::unknown_subject, fmt::format("Subject {} not found", name));
  }

  void require_leave() const {
    if (!may_delete_all_)
      throw Refusal(Code::forbidden,
                    "this would delete everyone; to allow that, start l1face serve with --allow-delete-all");
  }

  Gallery& gallery_;
  bool may_delete_all_;
};

Response add_example(const Request& request, Gallery& gallery) {
  const std::string name = subject_named(request.text("subject"));
  const Image picture = picture_in(request, "file");
  const DetectedFace face = only_face_in(picture, request, gallery.models());
  gallery.enroll(name, picture.view());
  // Whether it is new or was there before, it is the template that is nearest to this very face.
  const std::vector<float> vector = gallery.models().embed(picture.view(), std::span(&face.landmarks, 1));
  const std::vector<PersonTemplate> templates = gallery.templates(name);
  const auto stored = std::ranges::max_element(templates, {}, [&](const PersonTemplate& it) {
    return std::pair(std::inner_product(vector.begin(), vector.end(), it.vector.begin(), 0.0F), it.id);
  });
  return json(example_json({stored->id, name}), kCreated);
}

Response list_examples(const Request& request, const Gallery& gallery) {
  const std::string name = request.text("subject").value_or("");
  const int64_t page = request.integer("page", 0, kLargestCount).value_or(0);
  const int64_t size = request.integer("size", 1, kLargestCount).value_or(kUsualPageSize);
  const auto total = static_cast<int64_t>(gallery.template_count(name));
  Json faces = Json::array();
  for (const TemplateOwner& example : gallery.template_owners(name, page * size, size))
    faces.push_back(example_json(example));
  return json({{"faces", faces},
               {"page_number", page},
               {"page_size", size},
               {"total_pages", (total + size - 1) / size},
               {"total_elements", total}});
}

void add_example_routes(Router& router, Gallery& gallery, const std::shared_ptr<Subjects>& subjects) {
  const auto add = [&](const Request& request) { return add_example(request, gallery); };
  router.add("POST", "/api/v1/recognition/faces", add, Cost::heavy);
  router.add("GET", "/api/v1/recognition/faces",
             [&](const Request& request) { return list_examples(request, gallery); });
  router.add("DELETE", "/api/v1/recognition/faces", [subjects](const Request& request) {
    return json({{"deleted", subjects->erase_examples_of(request.text("subject").value_or(""))}});
  });
  router.add("DELETE", "/api/v1/recognition/faces/{image}", [&, subjects](const Request& request) {
    const int64_t id = template_id(request.parts.at("image"));
    const TemplateOwner example{id, gallery.template_owner(id)};
    if (example.name.empty()) throw Refusal(Code::unknown_embedding, "there is no such example");
    subjects->erase_examples({&example, 1});
    return json(example_json(example));
  });
  router.add("POST", "/api/v1/recognition/faces/delete", [&, subjects](const Request& request) {
    std::map<int64_t, std::string> found;
    for (const std::string& uuid : request.json_value().get<std::vector<std::string>>())
      found.try_emplace(template_id(uuid), gallery.template_owner(template_id(uuid)));
    std::vector<TemplateOwner> examples;
    Json answer = Json::array();
    for (const auto& [id, name] : found) {
      if (!name.empty()) answer.push_back(example_json(examples.emplace_back(TemplateOwner{id, name})));
    }
    subjects->erase_examples(examples);
    return json(answer);
  });
  const auto picture = [&](const Request& request) {
    return Response{.type = "application/octet-stream",
                    .body = gallery.template_picture(template_id(request.parts.at("image")))};
  };
  router.add("GET", "/api/v1/recognition/faces/{image}/img", picture);
  router.add("GET", "/api/v1/static/{key}/images/{image}", picture);
}

}  // namespace

void add_subject_routes(Router& router, Gallery& gallery, bool may_delete_all) {
  const auto subjects = std::make_shared<Subjects>(gallery, may_delete_all);
  router.add("GET", "/api/v1/recognition/subjects",
             [subjects](const Request& /*request*/) { return json({{"subjects", subjects->names()}}); });
  router.add("POST", "/api/v1/recognition/subjects", [subjects](const Request& request) {
    const std::string name = subject_in_body(request);
    subjects->create(name);
    return json({{"subject", name}}, kCreated);
  });
  router.add("DELETE", "/api/v1/recognition/subjects",
             [subjects](const Request& /*request*/) { return json({{"deleted", subjects->erase_all()}}); });
  router.add("PUT", "/api/v1/recognition/subjects/{name...}", [subjects](const Request& request) {
    return json({{"updated", subjects->rename(subject_named(request.parts.at("name")), subject_in_body(request))}});
  });
  router.add("DELETE", "/api/v1/recognition/subjects/{name...}", [subjects](const Request& request) {
    const std::string name = subject_named(request.parts.at("name"));
    subjects->erase(name);
    return json({{"subject", name}});
  });
  add_example_routes(router, gallery, subjects);
}

}  // namespace l1face::server::compreface
