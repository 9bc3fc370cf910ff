#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/jobs/people/exchange_people.h"
#include "samples/cli/console.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/people.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

struct ExchangeArguments {
  fs::path file;
  fs::path names;

  bool is_plain_vectors() const {
    if (names.empty() && file.extension() == ".npy") {
      throw UsageError(file.string() + ": plain vectors need --names FILE, with a line for each");
    }
    return !names.empty();
  }
};

Exit export_people(const ExchangeArguments& arguments, const Context& context) {
  const bool plain = arguments.is_plain_vectors();
  const GalleryFile gallery = existing_gallery(context);
  const size_t templates = plain ? export_vectors(gallery, arguments.file, arguments.names, throw_if_interrupted)
                                 : export_gallery(gallery, arguments.file, throw_if_interrupted);
  print(
      fmt::format("Exported {} of the pack {}\n", counted(templates, "template"), printable(gallery.embedder().name)));
  return Exit::done;
}

Additions import_plain_vectors(const ExchangeArguments& arguments, Context& context) {
  const NpyMatrix vectors(arguments.file);
  if (context.options.pack == "sface" && look_like_dlib_encodings(vectors)) {
    throw file_error(Errc::wrong_model, arguments.file,
                     "these look like face_recognition's encodings, so add --pack dlib; if they are SFace's, scale "
                     "them to length 1");
  }
  return import_vectors(context.gallery_path(), context.embedder(), vectors, arguments.names, warn,
                        throw_if_interrupted);
}

Exit import_people(const ExchangeArguments& arguments, Context& context) {
  const Additions additions = arguments.is_plain_vectors()
                                  ? import_plain_vectors(arguments, context)
                                  : import_gallery(context.gallery_path(), arguments.file, throw_if_interrupted);
  print(fmt::format("Imported {} of the pack {}{}\n", counted(additions.added, "new template"),
                    printable(existing_gallery(context).embedder().name),
                    additions.repeated > 0 ? fmt::format(", {} already enrolled", additions.repeated) : ""));
  return Exit::done;
}

}  // namespace

void add_people_export(Command& people) {
  Command& verb = people.verb("export", "Copy everyone to a new file");
  auto& arguments = verb.storage<ExchangeArguments>();
  verb.argument("FILE", arguments.file, "Where to write names, vectors and crops. It must not exist");
  verb.option("--names", "LIST", arguments.names, "Write plain vectors to FILE, as .npy, and a name for each to LIST");
  verb.footer(
      "An export is biometric data, and is not encrypted.\n\n"
      "  l1face people export family.db\n"
      "  l1face people export vectors.npy --names names.txt");
  verb.on_run([&arguments](Context& context) { return export_people(arguments, context); });
}

void add_people_import(Command& people) {
  Command& verb = people.verb("import", "Add the people of an export, or plain vectors");
  auto& arguments = verb.storage<ExchangeArguments>();
  verb.argument("FILE", arguments.file, "An export, another gallery or, with --names, a .npy matrix");
  verb.option("--names", "LIST", arguments.names, "A text file with a line for each row, saying whose it is");
  verb.footer(
      "Plain vectors do not say what made them, so --pack must. Those of face_recognition are dlib's.\n\n"
      "  l1face people import family.db\n"
      "  l1face people import encodings.npy --names names.txt --pack dlib");
  verb.on_run([&arguments](Context& context) { return import_people(arguments, context); });
}

}  // namespace l1face::cli
