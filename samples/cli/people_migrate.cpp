#include <fmt/format.h>

#include "samples/cli/console.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {

Exit migrate_people(MigrateOptions options, Context& context) {
  const GalleryFile gallery = existing_gallery(context);
  const std::string from = gallery.pack();
  const Models& to = context.models();
  const bool is_there = gallery.embedder_hash() == to.embedder_hash();
  const std::vector<Person> lacking = is_there ? std::vector<Person>() : gallery.people_lacking_crops();
  print_lacking_crops(lacking);
  if (!lacking.empty() && !options.drop_cropless) {
    throw Error(Errc::not_found, gallery.file(),
                fmt::format("{} would be lost, so nothing was changed; to go on without, add --drop-cropless",
                            counted(count_templates(lacking), "template")));
  }
  Progress bar("Embedding");
  options.threads = context.options.threads;
  options.progress = bar.sink();
  bool has_moved = false;
  options.report = [&](const StoreReport& store) {
    if (store.problem) return warn_of_store(store, "follows when it is next used with this gallery");
    print(fmt::format("{}: migrated {}\n", printable(store.file.native()),
                      counted(store.faces, store.is_history ? "visit" : "track")));
    has_moved = true;
  };
  const size_t templates = migrate(gallery.file(), to, options);
  if (!is_there) {
    print(fmt::format("Migrated {} from {} to {}\n", counted(templates, "template"), printable(from),
                      printable(to.name())));
  } else if (!has_moved) {
    note(fmt::format("The gallery has the embedder of {} already; name another with --pack.", to.name()));
  }
  return Exit::done;
}

}  // namespace

void add_people_migrate(Command& people) {
  Command& verb = people.verb("migrate", "Move the gallery, its indexes and its histories to the models of --pack");
  auto& options = verb.storage<MigrateOptions>();
  verb.flag("--drop-cropless", options.drop_cropless, "Delete templates that have no crop");
  verb.option("--index", "FILE", options.indexes, "Further indexes, which this gallery does not know yet");
  verb.option("--history", "FILE", options.histories, "The same for histories");
  verb.footer(
      "It embeds the stored crops again, and reads no photo or video. If it is stopped, run it again.\n"
      "Restart any `l1face live` or `l1face serve` with the new pack.\n\n"
      "  l1face people migrate --pack dlib");
  verb.on_run([&options](Context& context) { return migrate_people(options, context); });
}

}  // namespace l1face::cli
