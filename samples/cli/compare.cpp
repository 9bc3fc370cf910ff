#include <fmt/format.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct CompareArguments {
  std::array<std::filesystem::path, 2> photos;
  std::optional<float> threshold;
};

Exit compare(const CompareArguments& arguments, Context& context) {
  const Models& models = context.models();
  std::array<std::vector<float>, 2> vectors;
  models.embed_photos(arguments.photos, {.threads = context.options.threads},
                      [&](size_t i, const PhotoEmbedding& result) {
                        const std::filesystem::path& photo = arguments.photos.at(i);
                        if (result.error) throw Error(*result.error);
                        if (result.faces == 0) throw Error(Errc::no_usable_face, photo, "no face was found");
                        if (result.faces > 1)
                          warn(fmt::format("{}: taking the largest of {} faces", photo.string(), result.faces));
                        vectors.at(i) = result.vector;
                      });
  const float threshold = arguments.threshold.value_or(models.pair_threshold());
  const auto [cosine, same] = models.verify_embeddings(vectors[0], vectors[1], threshold);
  print(fmt::format("{:.4f} {} (threshold {:.3f})\n", cosine, same ? "same person" : "different people", threshold));
  return Exit::done;
}

}  // namespace

void add_compare(Command& program) {
  Command& verb = program.verb("compare", "Say whether two photos show the same person");
  auto& arguments = verb.storage<CompareArguments>();
  verb.argument("A", arguments.photos[0], "A photo");
  verb.argument("B", arguments.photos[1], "Another photo");
  verb.number("--threshold", arguments.threshold, -1, 1, "The least cosine for one person (default: the pack's)");
  verb.footer(
      "Prints the cosine between the largest face of each photo, and a verdict. Either verdict exits with 0.\n\n"
      "Example:\n"
      "  l1face compare passport.jpg holiday.heic");
  verb.on_run([&arguments](Context& context) { return compare(arguments, context); });
}

}  // namespace l1face::cli
