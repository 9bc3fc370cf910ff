#include <fmt/format.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/people.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {

void add_backup(Command& program) {
  Command& verb = program.verb("backup", "Copy the gallery, its indexes and its histories to a new folder");
  auto& folder = verb.storage<std::filesystem::path>();
  verb.argument("DIR", folder, "Where to put them. It must be new or empty");
  verb.footer(
      "Other programs may go on using the files meanwhile. A backup is biometric data, and is not encrypted.\n\n"
      "  l1face backup /media/stick/faces-2027");
  verb.on_run([&folder](Context& context) {
    const std::vector<StoreReport> stores = existing_gallery(context).back_up(folder, Progress("Copying").sink());
    print(printable((folder / "gallery.db").native()) + "\n");
    if (const std::filesystem::path zones = context.zones_file(); exists(zones)) {
      copy_file(zones, folder / zones.filename());
      print(printable((folder / zones.filename()).native()) + "\n");
    }
    Exit exit = Exit::done;
    for (const StoreReport& store : stores) {
      if (store.problem) {
        warn_of_store(store, "is not in the backup");
        // One that has merely been deleted or moved would fail every backup from then on.
        if (std::error_code ignored; exists(store.file, ignored)) exit = Exit::failed;
      } else {
        print(printable(store.file.native()) + "\n");
      }
    }
    return exit;
  });
}

}  // namespace l1face::cli
