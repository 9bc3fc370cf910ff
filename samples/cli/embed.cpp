#include <l1face/atomic_file.h>
#include <l1face/npy.h>
#include <l1face/outputs.h>
#include <l1face/scan.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct EmbedArguments {
  std::vector<fs::path> inputs;
  fs::path out;
  std::string face = "largest";
};

std::vector<fs::path> photos_in(const std::vector<fs::path>& inputs) {
  std::vector<fs::path> photos;
  for (const fs::path& input : inputs) {
    std::error_code ignored;
    const std::vector<fs::path> found = fs::is_directory(input, ignored) ? list_photos(input) : std::vector{input};
    if (found.empty()) throw Error(Errc::not_found, input, "the folder holds no photos");
    photos.insert(photos.end(), found.begin(), found.end());
  }
  return photos;
}

Exit embed(const EmbedArguments& arguments, Context& context) {
  const std::vector<fs::path> photos = photos_in(arguments.inputs);
  refuse_to_overwrite(arguments.out, context.files_to_keep(photos));
  refuse_to_destroy(arguments.out, Output::vectors);
  const Models& models = context.models();
  const FaceChoice choice = arguments.face == "center" ? FaceChoice::central : FaceChoice::largest;

  AtomicFile out(arguments.out, AtomicFile::kOwnerOnly);
  out.write(npy_header(photos.size(), models.dim()));
  const std::vector<float> zeros(models.dim());
  size_t unread = 0;
  Progress bar("Embedding");
  models.embed_photos(photos, {choice, context.options.threads, bar.sink()},
                      [&](size_t index, const PhotoEmbedding& result) {
                        if (result.error) {
                          report_error(result.error->what());
                          ++unread;
                        } else if (result.faces == 0) {
                          warn(photos[index].string() + ": no face was found, so its row is zeros");
                        }
                        out.write(npy_row(result.vector.empty() ? zeros : result.vector));
                      });
  if (unread == photos.size()) return Exit::failed;
  out.commit();
  for (const fs::path& photo : photos) print(printable(photo.native()) + '\n');
  return unread == 0 ? Exit::done : Exit::failed;
}

}  // namespace

void add_embed(Command& program) {
  Command& verb = program.verb("embed", "Turn photos into vectors, in a NumPy file");
  auto& arguments = verb.storage<EmbedArguments>();
  verb.argument("PHOTO|DIR", arguments.inputs, "Photos, and folders to search in sorted order");
  verb.option("--out", "FILE.npy", arguments.out, "Where to write the float32 matrix", Need::required);
  verb.choice("--face", arguments.face, {"largest", "center"}, "Which of several faces to take (default: largest)");
  verb.footer(
      "Writes a unit vector for each photo, or zeros if it has no face, and prints the photos in the order of the "
      "rows.\n\n"
      "Example:\n"
      "  l1face embed photos/ --out faces.npy > rows.txt");
  verb.on_run([&arguments](Context& context) { return embed(arguments, context); });
}

}  // namespace l1face::cli
