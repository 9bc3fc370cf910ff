#include <fmt/format.h>
#include <l1face/archive.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/findings_table.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct FindArguments {
  std::filesystem::path photo, index, csv;
  std::optional<float> threshold, false_alarm;
};

std::vector<float> embed_subject(const std::filesystem::path& file, const Models& models) {
  PhotoEmbedding photo;
  models.embed_photos({&file, 1}, {}, [&](size_t /*index*/, const PhotoEmbedding& result) { photo = result; });
  if (photo.error) throw Error(*photo.error);
  if (photo.faces == 0) throw Error(Errc::no_usable_face, file, "no face was found");
  if (photo.faces > 1) warn(file.string() + ": holds several faces; the largest is looked for");
  return photo.vector;
}

Exit find(const FindArguments& arguments, Context& context) {
  Reports reports({.csv = file_or_standard_output(arguments.csv)},
                  context.files_to_keep({arguments.photo, arguments.index}));
  // It names nobody, but the index may have to catch up on someone who has been forgotten.
  const bool gallery_fits = GalleryFile(context.gallery_path()).embedder_hash() == context.models().embedder_hash();
  Archive archive(arguments.index, gallery_fits ? context.gallery() : Gallery::in_memory(context.models()));
  Progress bar("Searching");
  const Findings findings = archive.find(embed_subject(arguments.photo, context.models()), arguments.photo.stem(),
                                         {arguments.threshold, arguments.false_alarm, warn, bar.sink()});
  reports.write(findings);
  if (arguments.csv != "-") print_appearances(findings, "That face was not found.");
  note_older(archive.count_older());
  return Exit::done;
}

}  // namespace

void add_find(Command& program) {
  Command& verb = program.verb("find", "List where a photo's face appears in what you have scanned");
  auto& arguments = verb.storage<FindArguments>();
  verb.argument("PHOTO", arguments.photo, "A photo of the face");
  verb.option("--index", "FILE", arguments.index, "The index that `scan --index` made", Need::required);
  verb.option("--csv", "FILE", arguments.csv, "Write the rows as CSV; - prints them instead of the table");
  verb.number("--threshold", arguments.threshold, -1, 1, "The least cosine (default: follows from --false-alarm)");
  verb.number("--false-alarm", arguments.false_alarm, 1e-6F, 0.5F,
              fmt::format("The chance of any wrong row (default: {})", kDefaultFalseAlarm));
  verb.footer("Example:\n  l1face find grandma.jpg --index videos.l1x");
  verb.on_run([&arguments](Context& context) { return find(arguments, context); });
}

}  // namespace l1face::cli
