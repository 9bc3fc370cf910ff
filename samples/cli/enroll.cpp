#include "engine/jobs/people/enroll.h"

#include <fmt/format.h>

#include "engine/gallery/person_name.h"
#include "engine/jobs/scan/index_queries.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct EnrollArguments {
  std::vector<std::filesystem::path> inputs;
  std::string name;
  std::filesystem::path index;
  int unknown = 0;
  bool no_crops = false;
};

std::vector<PersonFiles> people_to_enroll(const EnrollArguments& arguments) {
  if (!arguments.name.empty()) {
    try {
      return {{canonical_name(arguments.name), arguments.inputs}};
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
  }
  std::vector<PersonFiles> people;
  for (const std::filesystem::path& input : arguments.inputs) {
    if (std::error_code ignored; std::filesystem::is_regular_file(input, ignored)) {
      throw UsageError(input.string() + ": say who this is with --name NAME, or give a folder");
    }
    std::ranges::move(people_in(input), std::back_inserter(people));
  }
  return people;
}

void report(const PersonFiles& person, const Enrolment& enrolment) {
  for (const std::string& failure : enrolment.failures) report_error(failure);
  for (const std::string& warning : enrolment.warnings) warn(warning);
  if (enrolment.added == 0 && enrolment.repeated == 0) return;
  print(fmt::format("{}: {} new template{}{}\n", printable(person.name), enrolment.added,
                    enrolment.added == 1 ? "" : "s",
                    enrolment.repeated > 0 ? fmt::format(", {} already enrolled", enrolment.repeated) : ""));
}

Exit enroll_stranger(const EnrollArguments& arguments, Context& context) {
  if (arguments.name.empty() || arguments.index.empty() || arguments.unknown == 0 || !arguments.inputs.empty()) {
    throw UsageError("to name a stranger, give just --name NAME --from-index FILE --unknown N");
  }
  const PersonFiles person = people_to_enroll(arguments).front();
  std::vector<Template> templates = templates_of_stranger(arguments.index, context.models(), arguments.unknown);
  for (Template& face : templates) {
    if (arguments.no_crops) face.crop.reset();
  }
  const size_t added =
      GalleryFile::open_or_create(context.gallery_path(), context.embedder()).add(person.name, templates);
  report(person, {added, templates.size() - added});
  return Exit::done;
}

Exit enroll(const EnrollArguments& arguments, Context& context) {
  if (!arguments.index.empty() || arguments.unknown != 0) return enroll_stranger(arguments, context);
  if (arguments.inputs.empty()) throw UsageError("INPUT is required");
  const std::vector<PersonFiles> people = people_to_enroll(arguments);
  Enroller enroller(context.models(), context.gallery_path(),
                    {.keep_crops = !arguments.no_crops, .threads = context.threads()});
  Progress progress("Enrolling");
  Exit exit = Exit::done;
  enroller.enroll(
      people,
      [&](const PersonFiles& person, const Enrolment& enrolment) {
        report(person, enrolment);
        if (!enrolment.failures.empty()) exit = Exit::failed;
      },
      [&](double share) {
        throw_if_interrupted();
        progress.update(share, 1);
      });
  std::vector<std::filesystem::path> files;
  for (const PersonFiles& person : people) files.insert(files.end(), person.files.begin(), person.files.end());
  context.try_int8(files, true);
  return exit;
}

}  // namespace

void add_enroll(Command& program) {
  Command& verb = program.verb("enroll", "Add people to the gallery, from photos or videos");
  auto& arguments = verb.storage<EnrollArguments>();
  verb.argument("INPUT", arguments.inputs, "A folder of people or, with --name, one person's photos and videos",
                Need::optional);
  verb.option("--name", "NAME", arguments.name, "The person whom the files show");
  verb.option("--from-index", "FILE", arguments.index, "Take the faces from this index, in place of INPUT");
  verb.number("--unknown", arguments.unknown, 1, std::numeric_limits<int>::max(), "The number of the stranger there");
  verb.flag("--no-crops", arguments.no_crops, "Keep no pictures of faces; another model then needs the photos again");
  verb.footer(
      "In a folder, each sub-folder is a person, and so is the stem of each photo outside them.\n"
      "A file that was enrolled before adds nothing. A tiny, blurred or dark face is skipped.\n"
      "Enrol only people who agree to it.\n\n"
      "  l1face enroll people/\n"
      "  l1face enroll --name \"Ada Lovelace\" ada.jpg interview.mp4");
  verb.on_run([&arguments](Context& context) { return enroll(arguments, context); });
}

}  // namespace l1face::cli
