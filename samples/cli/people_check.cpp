#include <fmt/format.h>

#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {

void print_doubts(const Doubts& doubts) {
  for (const Lookalikes& pair : doubts.lookalikes) {
    print(fmt::format("{} and {} match (cosine {:.3f}); check that they are two people\n", printable(pair.first),
                      printable(pair.second), pair.cosine));
  }
  for (const Stray& stray : doubts.strays) {
    print(fmt::format(
        "{}: the template from {} matches {} of their others (cosine {:.3f}); it is number {}, "
        "which `l1face people remove-template` takes out\n",
        printable(stray.name), printable(stray.source), stray.matches_some ? "few" : "none", stray.cosine, stray.id));
  }
}

/// With the gallery's pack, or nothing and a warning. The file itself can be checked without.
std::optional<Gallery> gallery_for_comparing(Context& context) {
  try {
    return context.gallery();
  } catch (const Error& error) {
    throw_if_interrupted();
    warn(std::string("faces were not compared: ") + error.what());
    return std::nullopt;
  }
}

Exit check(bool compact, Context& context) {
  GalleryFile gallery = existing_gallery(context);
  const std::vector<std::string> damaged = gallery.check(Progress("Checking").sink());
  if (compact) gallery.compact();
  if (const std::optional<Gallery> compared = gallery_for_comparing(context))
    print_doubts(compared->find_doubts(Progress("Comparing").sink()));
  const std::vector<Person> people = gallery.people();
  print_lacking_crops(gallery.people_lacking_crops());
  for (const std::string& name : damaged) {
    report_error(fmt::format("{}: a crop of {} is damaged; restore a backup, or remove that template",
                             gallery.file().string(), name));
  }
  if (!damaged.empty()) return Exit::failed;
  print(fmt::format("The file is sound: {}, {}, pack {}\n", counted(people.size(), "name"),
                    counted(count_templates(people), "template"), printable(gallery.pack())));
  return Exit::done;
}

}  // namespace

void add_people_check(Command& people) {
  Command& verb = people.verb("check", "Look for damage, lookalikes and photos under the wrong name");
  auto& compact = verb.storage<bool>();
  verb.flag("--compact", compact, "Also write the file afresh, without free space or traces of deleted rows");
  verb.on_run([&compact](Context& context) { return check(compact, context); });
}

}  // namespace l1face::cli
