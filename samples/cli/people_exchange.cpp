#include <fmt/format.h>
#include <l1face/about.h>

#include "samples/cli/console.h"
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
  Progress bar("Exporting");
  const size_t templates = plain ? gallery.export_vectors(arguments.file, arguments.names, bar.sink())
                                 : gallery.export_to(arguments.file, bar.sink());
  print(fmt::format("Exported {} of the pack {}\n", counted(templates, "template"), printable(gallery.pack())));
  return Exit::done;
}

Exit import_people(const ExchangeArguments& arguments, Context& context) {
  const bool plain = arguments.is_plain_vectors();
  if (plain) check_vectors(arguments.file, describe_pack(context.model_options()).name);
  Progress bar("Importing");
  const Additions additions = plain
                                  ? context.gallery().import_vectors(arguments.file, arguments.names, warn, bar.sink())
                                  : GalleryFile(context.gallery_path()).import_from(arguments.file, bar.sink());
  print(fmt::format("Imported {} of the pack {}{}\n", counted(additions.added, "new template"),
                    printable(existing_gallery(context).pack()),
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
