#include <fmt/format.h>

#include <l1face/archive.h>

#include "samples/cli/console.h"
#include "samples/cli/people.h"

namespace l1face::cli {

void add_people_reject(Command& people) {
  struct Arguments {
    std::string name, at;
    std::filesystem::path media, index;
    std::optional<float> threshold;
  };
  Command& verb = people.verb("reject", "Say that a match in a scanned file is someone else");
  auto& arguments = verb.storage<Arguments>();
  verb.argument("NAME", arguments.name, "The name that was given wrongly");
  verb.argument("FILE", arguments.media, "The video or photo");
  verb.option("--index", "FILE", arguments.index, "The index that `scan --index` made", Need::required);
  verb.option("--at", "TIME", arguments.at, "Only the appearance at this time: seconds, or 1:02:03.5");
  verb.number("--threshold", arguments.threshold, -1, 1,
              "The cosine that gave the name (default: the lower of the last scan's and the gallery's)");
  verb.on_run([&arguments](Context& context) {
    const auto time = arguments.at.empty() ? std::nullopt : std::optional(parse_time("--at", arguments.at));
    Archive archive(arguments.index, context.gallery_to_read(), {.threshold = arguments.threshold});
    const size_t count = archive.reject(arguments.name, arguments.media, time);
    print(fmt::format("Tracks that are no longer {}: {}\n", printable(arguments.name), count));
    return Exit::done;
  });
}

}  // namespace l1face::cli
