#include <nlohmann/json.hpp>

#include "engine/core/files.h"
#include "engine/gallery/gallery.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

std::string as_json(const std::vector<Person>& people) {
  nlohmann::json array = nlohmann::json::array();
  for (const Person& person : people) array.push_back({{"name", person.name}, {"templates", person.templates}});
  return array.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string as_table(const std::vector<Person>& people) {
  std::vector<std::vector<std::string>> rows{{"Name", "Templates"}};
  for (const Person& person : people) rows.push_back({printable(person.name), std::to_string(person.templates)});
  return format_table(rows);
}

Exit list(bool json, const Context& context) {
  const std::optional<Gallery> gallery = Gallery::open(context.gallery_path());
  if (!gallery && !context.options.gallery.empty()) {
    throw file_error(Errc::not_found, context.options.gallery, "no such gallery");
  }
  const std::vector<Person> people = gallery ? gallery->people() : std::vector<Person>();
  if (json) {
    print(as_json(people));
  } else if (people.empty()) {
    note("Nobody is enrolled yet; see `l1face enroll --help`.");
  } else {
    print(as_table(people));
  }
  return Exit::done;
}

}  // namespace

void add_people(Command& program) {
  Command& verb = program.verb("people", "Look at the gallery").verb("list", "List everyone who is enrolled");
  auto& json = verb.storage<bool>();
  verb.flag("--json", json, "Print an array of objects with \"name\" and \"templates\"");
  verb.on_run([&json](Context& context) { return list(json, context); });
}

}  // namespace l1face::cli
