#include <fmt/chrono.h>
#include <fmt/format.h>
#include <l1face/archive.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct IndexArguments {
  std::filesystem::path index;
  std::vector<std::filesystem::path> paths;
  int erasure = 0;
};

using IndexAction = void (*)(Archive&, const IndexArguments&);

void prune_index(Archive& archive, const IndexArguments& arguments) {
  print(fmt::format("Removed {} of files that are gone\n", counted(archive.prune(arguments.paths), "track")));
}

void list_erasures(Archive& archive, const IndexArguments& /*arguments*/) {
  std::vector<std::vector<std::string>> rows{{"ERASURE", "WHEN", "FILE"}};
  for (const Erasure& erasure : archive.erasures()) {
    const std::string when =
        fmt::format("{:%F %H:%M}", fmt::localtime(std::chrono::system_clock::to_time_t(erasure.time)));
    for (const std::filesystem::path& file : erasure.files)
      rows.push_back({std::to_string(erasure.id), when, printable(file.native())});
    if (erasure.files.empty()) rows.push_back({std::to_string(erasure.id), when, "-"});
  }
  print(rows.size() > 1 ? format_table(rows) : "Nothing has been erased.\n");
}

void lift_erasure(Archive& archive, const IndexArguments& arguments) {
  if (arguments.erasure == 0) throw UsageError("--erasure is required; `l1face index erasures` lists them");
  print(fmt::format("Lifted the erasure in {}; the next scan finds those faces again\n",
                    counted(archive.lift(arguments.erasure, arguments.paths), "file")));
}

}  // namespace

void add_index(Command& program) {
  Command& index = program.verb("index", "Look after a scan index");
  auto& arguments = index.storage<IndexArguments>();
  const auto add_verb = [&](const char* name, const char* summary, IndexAction action) -> Command& {
    Command& verb = index.verb(name, summary);
    verb.option("--index", "FILE", arguments.index, "The index that `scan --index` made", Need::required);
    verb.on_run([&arguments, action](Context& context) {
      Archive archive(arguments.index, context.gallery_to_read());
      action(archive, arguments);
      return Exit::done;
    });
    return verb;
  };

  Command& prune = add_verb("prune", "Remove the faces of files that are gone, without waiting 30 days", prune_index);
  prune.argument("DIR", arguments.paths, "Folders whose missing files are gone for good, and not just away",
                 Need::optional);
  prune.footer("What you have said of those faces stays, in case the files return.");

  add_verb("erasures", "List where faces have been erased", list_erasures);

  Command& lift = add_verb("lift", "Let scans find the faces of an erasure again", lift_erasure);
  lift.argument("FILE", arguments.paths, "Lift it only in these photos and videos", Need::optional);
  lift.number("--erasure", arguments.erasure, 1, std::numeric_limits<int>::max(),
              "Its number, from `l1face index erasures`");
}

}  // namespace l1face::cli
