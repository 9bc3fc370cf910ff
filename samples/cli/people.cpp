#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "engine/core/files.h"
#include "engine/gallery/gallery_file.h"
#include "engine/gallery/person_name.h"
#include "engine/jobs/people/check_people.h"
#include "engine/jobs/people/exchange_people.h"
#include "engine/jobs/people/migrate.h"
#include "engine/jobs/scan/index_edits.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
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
  bool yes = false;
};

struct ExchangeArguments {
  fs::path file;
  fs::path names;

  bool is_plain_vectors() const {
    if (names.empty() && file.extension() == ".npy") {
      throw UsageError(file.string() + ": plain vectors need --names FILE, with a line for each");
    }
    return !names.empty();
  }
};

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

size_t count_templates(const std::vector<Person>& people) {
  size_t templates = 0;
  for (const Person& person : people) templates += person.templates;
  return templates;
}

std::string checked_name(const std::string& name) {
  try {
    return canonical_name(name);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

GalleryFile existing_gallery(const Context& context) {
  std::optional<GalleryFile> gallery = GalleryFile::open(context.gallery_path());
  if (!gallery) throw file_error(Errc::not_found, context.gallery_path(), "no such gallery");
  return std::move(*gallery);
}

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
  const std::optional<GalleryFile> gallery = GalleryFile::open(context.gallery_path());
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
                    counted(gallery.person(to).templates, "template")));
  return Exit::done;
}

bool user_agrees_to_forget(const Person& person) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
    throw UsageError("forgetting cannot be undone, and there is no terminal to ask on; add --yes");
  }
  note(fmt::format("Forget {} ({}) for good? [y/N]", person.name, counted(person.templates, "template")));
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
  const Person person = gallery.person(name);
  for (const fs::path& index : arguments.indexes) require_file(index);
  if (!arguments.yes && !user_agrees_to_forget(person)) {
    note("Nothing was changed.");
    return Exit::failed;
  }
  // The indexes come first, since it takes the person's templates to find their tracks.
  for (const fs::path& index : arguments.indexes) {
    const size_t tracks = forget_in_index(index, context.models(), context.roster(), name);
    print(fmt::format("{}: cleared {}\n", printable(index.native()), counted(tracks, "track")));
  }
  gallery.forget(name);
  print(fmt::format("Forgot {} ({})\n", printable(name), counted(person.templates, "template")));
  return Exit::done;
}

void print_lacking_crops(const std::vector<Person>& people) {
  for (const Person& person : people) {
    print(fmt::format("{}: {} without a crop, which `migrate` needs\n", printable(person.name),
                      counted(person.templates, "template")));
  }
}

void print_doubts(const Doubts& doubts) {
  for (const Lookalikes& pair : doubts.lookalikes) {
    print(fmt::format("{} and {} match (cosine {:.3f}); check that they are two people\n", printable(pair.first),
                      printable(pair.second), pair.cosine));
  }
  for (const Stray& stray : doubts.strays) {
    print(fmt::format("{}: the template from {} matches none of their others (cosine {:.3f})\n", printable(stray.name),
                      printable(stray.source), stray.cosine));
  }
}

/// The gallery's pack, or null with a warning. The file itself can be checked without.
const Pack* pack_for_comparing(const GalleryFile& gallery, Context& context) {
  try {
    gallery.require_embedder(context.embedder());
    return &context.models().pack();
  } catch (const Error& error) {
    throw_if_interrupted();
    warn(std::string("faces were not compared: ") + error.what());
    return nullptr;
  }
}

Exit check(bool compact, Context& context) {
  GalleryFile gallery = existing_gallery(context);
  gallery.check();
  if (compact) gallery.compact();
  const Pack* pack = pack_for_comparing(gallery, context);
  const std::vector<Person> people = gallery.people();
  const size_t templates = count_templates(people);

  Progress bar("Checking");
  double steps = 0;
  const auto step = [&] {
    throw_if_interrupted();
    bar.update(++steps, static_cast<double>(pack != nullptr ? 2 * templates : templates));
  };
  const std::vector<std::string> damaged = find_damaged_crops(gallery, step);
  if (pack != nullptr) print_doubts(find_doubts(gallery, *pack, step));
  print_lacking_crops(gallery.people_lacking_crops());
  for (const std::string& name : damaged) {
    report_error(fmt::format("{}: a crop of {} is damaged; restore a backup, or forget them and enrol them again",
                             gallery.file().string(), name));
  }
  if (!damaged.empty()) return Exit::failed;
  print(fmt::format("The file is sound: {}, {}, pack {}\n", counted(people.size(), "name"),
                    counted(templates, "template"), printable(gallery.embedder().name)));
  return Exit::done;
}

Exit export_people(const ExchangeArguments& arguments, const Context& context) {
  const bool plain = arguments.is_plain_vectors();
  const GalleryFile gallery = existing_gallery(context);
  const size_t templates = plain ? export_vectors(gallery, arguments.file, arguments.names, throw_if_interrupted)
                                 : export_gallery(gallery, arguments.file, throw_if_interrupted);
  print(
      fmt::format("Exported {} of the pack {}\n", counted(templates, "template"), printable(gallery.embedder().name)));
  return Exit::done;
}

Additions import_plain_vectors(const ExchangeArguments& arguments, Context& context) {
  const NpyMatrix vectors(arguments.file);
  if (context.options.pack == "sface" && look_like_dlib_encodings(vectors)) {
    throw file_error(Errc::wrong_model, arguments.file,
                     "these look like face_recognition's encodings, so add --pack dlib; if they are SFace's, scale "
                     "them to length 1");
  }
  return import_vectors(context.gallery_path(), context.embedder(), vectors, arguments.names, warn,
                        throw_if_interrupted);
}

Exit import_people(const ExchangeArguments& arguments, Context& context) {
  const Additions additions = arguments.is_plain_vectors()
                                  ? import_plain_vectors(arguments, context)
                                  : import_gallery(context.gallery_path(), arguments.file, throw_if_interrupted);
  print(fmt::format("Imported {} of the pack {}{}\n", counted(additions.added, "new template"),
                    printable(existing_gallery(context).embedder().name),
                    additions.repeated > 0 ? fmt::format(", {} already enrolled", additions.repeated) : ""));
  return Exit::done;
}

Exit migrate_people(bool drop_cropless, Context& context) {
  GalleryFile gallery = existing_gallery(context);
  const EmbedderId from = gallery.embedder();
  const EmbedderId to = context.embedder();
  if (from.sha256 == to.sha256) {
    note(fmt::format("The gallery has the embedder of {} already; name another with --pack.", to.name));
    return Exit::done;
  }
  const std::vector<Person> lacking = gallery.people_lacking_crops();
  print_lacking_crops(lacking);
  if (!lacking.empty() && !drop_cropless) {
    throw file_error(Errc::not_found, gallery.file(),
                     fmt::format("{} would be lost, so nothing was changed; to go on without, add --drop-cropless",
                                 counted(count_templates(lacking), "template")));
  }
  const size_t before = count_templates(gallery.people());
  Progress bar("Embedding");
  const auto progress = [&](size_t done) {
    throw_if_interrupted();
    bar.update(static_cast<double>(done), static_cast<double>(before - count_templates(lacking)));
  };
  const size_t templates = migrate(gallery, context.models(),
                                   {.cropless = drop_cropless ? Cropless::drop : Cropless::refuse,
                                    .threads = context.threads(),
                                    .progress = progress});
  print(fmt::format("Migrated {} from {} to {}\n", counted(templates, "template"), printable(from.name),
                    printable(to.name)));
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
  verb.flag("--yes", arguments.yes, "Do not ask");
  verb.footer(
      "Their name, vectors, crops and source hashes are wiped from the gallery's file. Exports, backups and reports\n"
      "are not touched. Give every index now: afterwards nothing tells which tracks were theirs.");
  verb.on_run([&arguments](Context& context) { return forget(arguments, context); });
}

void add_check(Command& people) {
  Command& verb = people.verb("check", "Look for damage, lookalikes and photos under the wrong name");
  auto& compact = verb.storage<bool>();
  verb.flag("--compact", compact, "Also write the file afresh, without free space or traces of deleted rows");
  verb.on_run([&compact](Context& context) { return check(compact, context); });
}

void add_export(Command& people) {
  Command& verb = people.verb("export", "Copy everyone to a new file");
  auto& arguments = verb.storage<ExchangeArguments>();
  verb.argument("FILE", arguments.file, "Where to write names, vectors and crops. It must not exist");
  verb.option("--names", "LIST", arguments.names, "Write plain vectors to FILE, as .npy, and a name for each to LIST");
  verb.footer(
      "An export is biometric data, and is not encrypted.\n\n"
      "  l1face people export family.db\n"
      "  l1face people export vectors.npy --names names.txt");
  verb.on_run([&arguments](Context& context) { return export_people(arguments, context); });
}

void add_import(Command& people) {
  Command& verb = people.verb("import", "Add the people of an export, or plain vectors");
  auto& arguments = verb.storage<ExchangeArguments>();
  verb.argument("FILE", arguments.file, "An export, another gallery or, with --names, a .npy matrix");
  verb.option("--names", "LIST", arguments.names, "A text file with a line for each row, saying whose it is");
  verb.footer(
      "Plain vectors do not say what made them, so --pack must. Those of face_recognition are dlib's.\n\n"
      "  l1face people import family.db\n"
      "  l1face people import encodings.npy --names names.txt --pack dlib");
  verb.on_run([&arguments](Context& context) { return import_people(arguments, context); });
}

void add_migrate(Command& people) {
  Command& verb = people.verb("migrate", "Move the gallery to the models of --pack, from its crops");
  auto& drop_cropless = verb.storage<bool>();
  verb.flag("--drop-cropless", drop_cropless, "Delete templates that have no crop, and people who have no others");
  verb.footer(
      "The gallery changes in one step, at the end. Restart any `l1face live` with the new pack.\n\n"
      "  l1face people migrate --pack dlib");
  verb.on_run([&drop_cropless](Context& context) { return migrate_people(drop_cropless, context); });
}

}  // namespace

void add_people(Command& program) {
  Command& people = program.verb("people", "Look after the gallery");
  add_list(people);
  add_rename(people);
  add_merge(people);
  add_forget(people);
  add_people_reject(people);
  add_check(people);
  add_export(people);
  add_import(people);
  add_migrate(people);
}

}  // namespace l1face::cli
