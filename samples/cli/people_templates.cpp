#include <fmt/format.h>
#include <l1face/atomic_file.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "samples/cli/console.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct ShowArguments {
  std::string name;
  fs::path pictures;
  bool json = false;
};

/// For each face, its cosine to the nearest of the others. A low one marks the odd face out.
std::vector<std::optional<float>> nearest_others(std::span<const PersonTemplate> faces) {
  if (faces.empty()) return {};
  Index index(faces.front().vector.size());
  for (const PersonTemplate& face : faces) index.add({&face.id, 1}, face.vector);
  std::vector<std::optional<float>> cosines;
  for (const PersonTemplate& face : faces) {
    std::array<float, 2> scores{};  // The best is its own.
    std::array<int64_t, 2> ids{};
    index.search(face.vector, scores, ids);
    cosines.push_back(ids[1] == Index::kNoId ? std::nullopt : std::optional(scores[1]));
  }
  return cosines;
}

fs::path save_picture(const PersonTemplate& face, const fs::path& folder) {
  if (std::error_code failure; !fs::create_directories(folder, failure) && failure)
    throw Error(Errc::io, folder, "cannot create the folder: " + failure.message());
  fs::path file = folder / fmt::format("template-{}.jpg", face.id);
  AtomicFile out(file, AtomicFile::kOwnerOnly);
  out.write(face.jpeg);
  out.commit();
  return file;
}

Exit show_person(const ShowArguments& arguments, const Context& context) {
  const std::string name = checked_name(arguments.name);
  const std::vector<PersonTemplate> faces = existing_gallery(context).templates(name);
  const std::vector<std::optional<float>> cosines = nearest_others(faces);
  std::vector<std::vector<std::string>> rows{{"ID", "NEAREST OTHER", "SOURCE", "PICTURE"}};
  nlohmann::ordered_json array = nlohmann::json::array();
  for (size_t i = 0; i < faces.size(); ++i) {
    const PersonTemplate& face = faces[i];
    std::string picture = face.jpeg.empty() ? "none" : "kept";
    if (!face.jpeg.empty() && !arguments.pictures.empty()) picture = save_picture(face, arguments.pictures);
    rows.push_back({std::to_string(face.id), cosines[i] ? fmt::format("{:.3f}", *cosines[i]) : "-",
                    fmt::format("{:.12}", face.source), picture});
    array.push_back(
        {{"id", face.id}, {"source", face.source}, {"has_crop", !face.jpeg.empty()}, {"nearest_other", nullptr}});
    if (cosines[i]) array.back()["nearest_other"] = *cosines[i];
  }
  print(arguments.json ? array.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"
                       : format_table(rows));
  return Exit::done;
}

Exit remove_template(const std::string& text, const Context& context) {
  int64_t id = 0;
  const char* const end = text.data() + text.size();
  if (const auto [rest, failure] = std::from_chars(text.data(), end, id); failure != std::errc() || rest != end)
    throw UsageError(text + " is no template's number; `l1face people show NAME` lists them");
  GalleryFile gallery = existing_gallery(context);
  const std::string owner = gallery.remove_template(id);
  print(fmt::format("Removed template {} of {}, who has {} left\n", id, printable(owner),
                    counted(gallery.template_count(owner), "template")));
  return Exit::done;
}

}  // namespace

void add_people_show(Command& people) {
  Command& verb = people.verb("show", "List one person's templates, and save their pictures");
  auto& arguments = verb.storage<ShowArguments>();
  verb.argument("NAME", arguments.name, "Whose templates");
  verb.option("--pictures", "DIR", arguments.pictures, "Save each face there, as template-ID.jpg");
  verb.flag("--json", arguments.json, "Print an array of objects");
  verb.footer(
      "A low cosine to the nearest other template marks a face that may be someone else's.\n\n"
      "  l1face people show Ada --pictures ada/");
  verb.on_run([&arguments](Context& context) { return show_person(arguments, context); });
}

void add_people_remove_template(Command& people) {
  Command& verb = people.verb("remove-template", "Erase one face of a person, for good");
  auto& id = verb.storage<std::string>();
  verb.argument("ID", id, "Its number, from `people show`");
  verb.on_run([&id](Context& context) { return remove_template(id, context); });
}

}  // namespace l1face::cli
