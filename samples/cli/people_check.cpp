#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/jobs/people/check_people.h"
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

}  // namespace

void add_people_check(Command& people) {
  Command& verb = people.verb("check", "Look for damage, lookalikes and photos under the wrong name");
  auto& compact = verb.storage<bool>();
  verb.flag("--compact", compact, "Also write the file afresh, without free space or traces of deleted rows");
  verb.on_run([&compact](Context& context) { return check(compact, context); });
}

}  // namespace l1face::cli
