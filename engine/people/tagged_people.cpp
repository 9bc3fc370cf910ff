#include <l1face/enrolment.h>
#include <l1face/person.h>

#include <map>

#include "engine/core/files.h"
#include "engine/media/folders.h"
#include "engine/media/media_kind.h"
#include "engine/tags/face_tags.h"

namespace l1face {

std::vector<PersonFiles> people_tagged_in(const std::vector<std::filesystem::path>& paths,
                                          const ErrorSink& passed_over) {
  require_face_tags();
  std::map<std::string, PersonFiles> by_name;
  const auto add_tags = [&](const std::filesystem::path& photo) {
    require_media(photo);
    for (const FaceTag& tag : read_face_tags(photo)) {
      const std::string name = canonical_name(tag.name);
      PersonFiles& person = by_name.try_emplace(name, PersonFiles{name}).first->second;
      person.files.push_back(photo);
      person.regions.push_back(tag.box);
    }
  };
  for (const std::filesystem::path& path : paths) {
    std::error_code ignored;
    for (const auto& photo : std::filesystem::is_directory(path, ignored) ? find_photos(path) : std::vector{path}) {
      try {
        about_file(photo, [&] { add_tags(photo); });
      } catch (const Error& error) {
        if (!passed_over) throw;
        passed_over(error);
      }
    }
  }
  std::vector<PersonFiles> people;
  people.reserve(by_name.size());
  for (auto& [name, person] : by_name) people.push_back(std::move(person));
  return people;
}

}  // namespace l1face
