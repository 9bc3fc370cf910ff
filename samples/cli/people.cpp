#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <l1face/person.h>

#include "samples/cli/console.h"
#include "samples/cli/people.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct TwoNames {
  std::string from;
  std::string to;
};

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
  const GalleryFile gallery =
      context.options.gallery.empty() ? GalleryFile(context.gallery_path()) : existing_gallery(context);
  const std::vector<Person> people = gallery.people();
  if (json) {
    print(as_json(people));
  } else if (people.empty()) {
    note("Nobody is enrolled yet; see `l1face enroll --help`.");
  } else {
    print(as_table(people));
  }
  return Exit::done;
}

Exit rename(const TwoNames& names, const Context& context) {
  const std::string from = checked_name(names.from);
  const std::string to = checked_name(names.to);
  existing_gallery(context).rename(from, to);
  print(fmt::format("{} is now {}\n", printable(from), printable(to)));
  return Exit::done;
}

Exit merge(const TwoNames& names, const Context& context) {
  const std::string from = checked_name(names.from);
  const std::string to = checked_name(names.to);
  GalleryFile gallery = existing_gallery(context);
  gallery.merge(from, to);
  print(fmt::format("{} is now part of {}, who has {}\n", printable(from), printable(to),
                    counted(gallery.template_count(to), "template")));
  return Exit::done;
}

void add_list(Command& people) {
  Command& verb = people.verb("list", "List everyone who is enrolled");
  auto& json = verb.storage<bool>();
  verb.flag("--json", json, "Print an array of objects with \"name\" and \"templates\"");
  verb.on_run([&json](Context& context) { return list(json, context); });
}

void add_rename(Command& people) {
  Command& verb = people.verb("rename", "Change a person's name");
  auto& names = verb.storage<TwoNames>();
  verb.argument("NAME", names.from, "The name as it is enrolled");
  verb.argument("NEW_NAME", names.to, "A name that nobody else has");
  verb.on_run([&names](Context& context) { return rename(names, context); });
}

void add_merge(Command& people) {
  Command& verb = people.verb("merge", "Join two names that are one person");
  auto& names = verb.storage<TwoNames>();
  verb.argument("NAME", names.from, "The name that goes");
  verb.argument("INTO", names.to, "The name that stays, and gets the templates of both");
  verb.on_run([&names](Context& context) { return merge(names, context); });
}

}  // namespace

void warn_of_store(const StoreReport& store, const std::string& consequence) {
  warn(fmt::format("{}; this {} is out of reach, and {}", store.problem->what(), store.is_history ? "history" : "index",
                   consequence));
}

std::string checked_name(const std::string& name) {
  try {
    return canonical_name(name);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

size_t count_templates(const std::vector<Person>& people) {
  size_t templates = 0;
  for (const Person& person : people) templates += person.templates;
  return templates;
}

GalleryFile existing_gallery(const Context& context) {
  GalleryFile gallery(context.gallery_path());
  if (!gallery.exists()) throw Error(Errc::not_found, context.gallery_path(), "no such gallery");
  return gallery;
}

void print_lacking_crops(const std::vector<Person>& people) {
  for (const Person& person : people) {
    print(fmt::format("{}: {} without a crop, which `migrate` needs\n", printable(person.name),
                      counted(person.templates, "template")));
  }
}

void add_people(Command& program) {
  Command& people = program.verb("people", "Look after the gallery");
  add_list(people);
  add_people_show(people);
  add_rename(people);
  add_merge(people);
  add_people_remove_template(people);
  add_people_forget(people);
  add_people_reject(people);
  add_people_check(people);
  add_people_export(people);
  add_people_import(people);
  add_people_migrate(people);
}

}  // namespace l1face::cli
