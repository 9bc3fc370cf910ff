#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/jobs/scan/index_edits.h"
#include "samples/cli/console.h"
#include "samples/cli/people.h"

namespace l1face::cli {

void add_people_reject(Command& people) {
  struct Arguments {
    std::string name, at;
    std::filesystem::path media, index;
  };
  Command& verb = people.verb("reject", "Say that a match in a scanned file is someone else");
  auto& arguments = verb.storage<Arguments>();
  verb.argument("NAME", arguments.name, "The name that was given wrongly");
  verb.argument("FILE", arguments.media, "The video or photo");
  verb.option("--index", "FILE", arguments.index, "The index that `scan --index` made", Need::required);
  verb.option("--at", "TIME", arguments.at, "Only the appearance at this time: seconds, or 1:02:03.5");
  verb.on_run([&arguments](Context& context) {
    const auto time = arguments.at.empty() ? std::nullopt : std::optional(parse_time("--at", arguments.at));
    const size_t count =
        reject_in_index(arguments.index, context.models(), context.roster(), arguments.name, arguments.media, time);
    if (count == 0)
      throw file_error(Errc::not_found, arguments.media,
                       "nobody there is named " + arguments.name + (time ? " at that time" : ""));
    print(fmt::format("Tracks that are no longer {}: {}\n", printable(arguments.name), count));
    return Exit::done;
  });
}

}  // namespace l1face::cli
