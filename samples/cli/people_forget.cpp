#include <fmt/format.h>
#include <l1face/archive.h>
#include <l1face/history.h>
#include <unistd.h>

#include <iostream>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {

/// Of the photos and videos that lose a face, in each index.
constexpr size_t kPicturesListed = 10;

struct ForgetArguments {
  std::string name;
  std::vector<std::filesystem::path> indexes;
  std::vector<std::filesystem::path> histories;
  std::optional<float> threshold;
  bool yes = false;
};

/// Using a store with the gallery is what links the two.
void link_stores(const ForgetArguments& arguments, Context& context) {
  for (const std::filesystem::path& index : arguments.indexes) Archive(index, context.gallery()).count_older();
  for (const std::filesystem::path& history : arguments.histories) {
    if (std::error_code ignored; !exists(history, ignored)) throw Error(Errc::not_found, history, "no such history");
    const History opened(context.gallery(), history);
  }
}

std::string faces_in(const StoreReport& store) { return counted(store.faces, store.is_history ? "visit" : "track"); }

/// Throws if a store that the user has named cannot be cleared.
void say_what_goes(const Forgetting& forgetting, const ForgetArguments& arguments) {
  for (const StoreReport& store : forgetting.stores) {
    const auto is_this = [&](const std::filesystem::path& file) {
      std::error_code ignored;
      return equivalent(file, store.file, ignored);
    };
    if (store.problem && std::ranges::any_of(store.is_history ? arguments.histories : arguments.indexes, is_this))
      throw Error(*store.problem);
    if (store.problem) {
      warn_of_store(store,
                    "erases only the faces that it last showed as theirs, when it is next used with this gallery");
      continue;
    }
    note(fmt::format("{}: {} will be erased{}", store.file.native(), faces_in(store),
                     store.pictures.empty() ? "" : ", of " + counted(store.pictures.size(), "file") + ":"));
    for (const auto& picture : std::span(store.pictures).first(std::min(store.pictures.size(), kPicturesListed)))
      note("  " + picture.native());
    if (store.pictures.size() > kPicturesListed)
      note(fmt::format("  and {} more", store.pictures.size() - kPicturesListed));
    if (store.maybe > 0) {
      note(fmt::format("  {} may be them too, and will stay. {}",
                       counted(store.maybe, store.is_history ? "visit" : "stranger"),
                       store.is_history ? "`l1face serve` shows the history." : "`l1face scan --maybe` lists those."));
    }
  }
}

bool user_agrees(const std::string& question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0)
    throw UsageError("forgetting cannot be undone, and there is no terminal to ask on; add --yes");
  note(question + " [y/N]");
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes" || answer == "Yes" || answer == "YES";
}

Exit forget(const ForgetArguments& arguments, Context& context) {
  const std::string typed = checked_name(arguments.name);
  GalleryFile gallery = existing_gallery(context);
  const size_t templates = gallery.templates(typed).size();  // Its refusal suggests a name.
  const std::string name = gallery.find(typed).value().name;
  link_stores(arguments, context);
  const Forgetting found = gallery.count_to_forget(name, {arguments.threshold, Progress("Searching").sink()});
  say_what_goes(found, arguments);
  const bool loses_faces = templates > 0 || std::ranges::any_of(found.stores, [](const StoreReport& store) {
                             return store.faces > 0 || store.problem;
                           });
  if (loses_faces && !arguments.yes &&
      !user_agrees(fmt::format("Forget {} ({}) for good?", name, counted(templates, "template")))) {
    note("Nothing was changed.");
    return Exit::failed;
  }
  const Forgetting forgotten = gallery.forget(name, {arguments.threshold, Progress("Erasing").sink()});
  for (const StoreReport& store : forgotten.stores) {
    if (!store.problem) print(fmt::format("{}: cleared {}\n", printable(store.file.native()), faces_in(store)));
  }
  print(fmt::format("Forgot {} ({})\n", printable(name), counted(templates, "template")));
  return Exit::done;
}

}  // namespace

void add_people_forget(Command& people) {
  Command& verb = people.verb("forget", "Erase a person from the gallery, its indexes and its histories");
  auto& arguments = verb.storage<ForgetArguments>();
  verb.argument("NAME", arguments.name, "Whom to erase");
  verb.option("--index", "FILE", arguments.indexes, "Further indexes, which this gallery does not know yet");
  verb.option("--history", "FILE", arguments.histories, "The same for histories");
  verb.number("--threshold", arguments.threshold, -1, 1,
              "The cosine from which a track or a visit counts as theirs (default: the gallery's)");
  verb.flag("--yes", arguments.yes, "Do not ask");
  verb.footer(
      "It first says how many faces go from every index and history that the gallery has been used with.\n"
      "Exports, backups, reports and sidecars are not touched.");
  verb.on_run([&arguments](Context& context) { return forget(arguments, context); });
}

}  // namespace l1face::cli
