#include <fmt/format.h>

#include "samples/cli/console.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {

Exit migrate_people(bool drop_cropless, Context& context) {
  const GalleryFile gallery = existing_gallery(context);
  const std::string from = gallery.pack();
  const Models& to = context.models();
  if (gallery.embedder_hash() == to.embedder_hash()) {
    note(fmt::format("The gallery has the embedder of {} already; name another with --pack.", to.name()));
    return Exit::done;
  }
  const std::vector<Person> lacking = gallery.people_lacking_crops();
  print_lacking_crops(lacking);
  if (!lacking.empty() && !drop_cropless) {
    throw Error(Errc::not_found, gallery.file(),
                fmt::format("{} would be lost, so nothing was changed; to go on without, add --drop-cropless",
                            counted(count_templates(lacking), "template")));
  }
  Progress bar("Embedding");
  const size_t templates = migrate(gallery.file(), to, {drop_cropless, context.options.threads, bar.sink()});
  print(fmt::format("Migrated {} from {} to {}\n", counted(templates, "template"), printable(from),
                    printable(to.name())));
  return Exit::done;
}

}  // namespace

void add_people_migrate(Command& people) {
  Command& verb = people.verb("migrate", "Move the gallery to the models of --pack, from its crops");
  auto& drop_cropless = verb.storage<bool>();
  verb.flag("--drop-cropless", drop_cropless, "Delete templates that have no crop, and people who have no others");
  verb.footer(
      "The gallery changes in one step, at the end. Restart any `l1face live` with the new pack.\n\n"
      "  l1face people migrate --pack dlib");
  verb.on_run([&drop_cropless](Context& context) { return migrate_people(drop_cropless, context); });
}

}  // namespace l1face::cli
