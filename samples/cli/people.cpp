#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include <l1face/archive.h>
#include <l1face/history.h>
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

struct ForgetArguments {
  std::string name;
  std::vector<fs::path> indexes;
  std::vector<std::string> histories;
  std::optional<float> threshold;
  bool yes = false;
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
                    counted(templates_of(gallery, to), "template")));
  return Exit::done;
}

bool user_agrees_to_forget(const std::string& name, size_t templates, std::span<Archive> archives,
                           std::span<const History> histories, const ForgetArguments& arguments) {
  for (size_t i = 0; i < archives.size(); ++i) {
    Progress bar("Searching");
    const size_t tracks = archives[i].count_to_forget(name, arguments.threshold, bar.sink());
    note(fmt::format("{}: {} will be erased", arguments.indexes[i].string(), counted(tracks, "track")));
  }
  for (size_t i = 0; i < histories.size(); ++i) {
    const size_t visits = histories[i].visits({.name = name, .limit = 0}).total;
    note(fmt::format("{}: {} will be erased", arguments.histories[i], counted(visits, "visit")));
  }
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
    throw UsageError("forgetting cannot be undone, and there is no terminal to ask on; add --yes");
  }
  note(fmt::format("Forget {} ({}) for good? [y/N]", name, counted(templates, "template")));
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes" || answer == "Yes" || answer == "YES";
}

Exit forget(ForgetArguments& arguments, Context& context) {
  if (arguments.name.empty() && arguments.indexes.size() > 1) {  // In `--index FILE NAME`, the option takes both.
    arguments.name = arguments.indexes.back();
    arguments.indexes.pop_back();
  }
  if (arguments.name.empty()) throw UsageError("NAME is required");
  const std::string name = checked_name(arguments.name);
  GalleryFile gallery = existing_gallery(context);
  if (std::ranges::count(gallery.reserved_names(), name) > 0) {
    gallery.forget(name);
    print(fmt::format("Forgot the name {}, which had no template to find any face by\n", printable(name)));
    return Exit::done;
  }
  const size_t templates = gallery.templates(name).size();
  std::vector<Archive> archives;
  for (const fs::path& index : arguments.indexes) {
    archives.emplace_back(index, context.gallery()).count_older();  // A bad one is refused before any is changed.
  }
  std::vector<History> histories;
  for (const fs::path file : arguments.histories) {
    if (std::error_code ignored; !fs::exists(file, ignored)) throw Error(Errc::not_found, file, "no such history");
    histories.emplace_back(context.gallery(), file, HistoryOptions{.naming = {.threshold = arguments.threshold}});
  }
  if (!arguments.yes && !user_agrees_to_forget(name, templates, archives, histories, arguments)) {
    note("Nothing was changed.");
    return Exit::failed;
  }
  // The gallery comes last, since it takes the person's templates to find their tracks and visits.
  for (size_t i = 0; i < archives.size(); ++i) {
    Progress bar("Erasing");
    const size_t tracks = archives[i].forget(name, arguments.threshold, bar.sink());
    print(fmt::format("{}: cleared {}\n", printable(arguments.indexes[i].native()), counted(tracks, "track")));
  }
  for (size_t i = 0; i < histories.size(); ++i)
    print(fmt::format("{}: cleared {}\n", printable(arguments.histories[i]),
                      counted(histories[i].forget(name), "visit")));
  gallery.forget(name);
  print(fmt::format("Forgot {} ({})\n", printable(name), counted(templates, "template")));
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

void add_forget(Command& people) {
  Command& verb = people.verb("forget", "Erase a person, for good");
  auto& arguments = verb.storage<ForgetArguments>();
  verb.argument("NAME", arguments.name, "Whom to erase", Need::optional);
  verb.option("--index", "FILE", arguments.indexes, "Clear their tracks in these scan indexes too");
  verb.repeated("--history", "FILE", arguments.histories, "Clear their visits in this history too. May be repeated");
  verb.number("--threshold", arguments.threshold, -1, 1,
              "The cosine from which a track or a visit counts as theirs (default: the gallery's)");
  verb.flag("--yes", arguments.yes, "Do not ask");
  verb.footer(
      "Their name, vectors, crops and source hashes are wiped from the gallery's file. Exports, backups and reports\n"
      "are not touched. Give every index and history now: afterwards nothing tells which faces were theirs.");
  verb.on_run([&arguments](Context& context) { return forget(arguments, context); });
}

}  // namespace

std::string checked_name(const std::string& name) {
  try {
    return canonical_name(name);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

size_t templates_of(const GalleryFile& gallery, const std::string& name) {
  const std::vector<Person> people = gallery.people();
  const auto found = std::ranges::find(people, name, &Person::name);
  return found == people.end() ? 0 : found->templates;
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
  add_forget(people);
  add_people_reject(people);
  add_people_check(people);
  add_people_export(people);
  add_people_import(people);
  add_people_migrate(people);
}

}  // namespace l1face::cli
