#include <fmt/format.h>

#include <l1face/archive.h>
#include <l1face/person.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/people.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

struct EnrollArguments {
  std::vector<std::filesystem::path> inputs;
  std::string name;
  std::filesystem::path index;
  int unknown = 0;
  bool no_crops = false;
  bool from_tags = false;
};

std::vector<PersonFiles> tagged_people(const EnrollArguments& arguments, const ErrorSink& passed_over) {
  std::vector<PersonFiles> people = people_tagged_in(arguments.inputs, passed_over);
  if (!arguments.name.empty())
    std::erase_if(people, [name = checked_name(arguments.name)](const PersonFiles& it) { return it.name != name; });
  if (!people.empty()) return people;
  throw Error(Errc::not_found, arguments.inputs.front(),
              arguments.name.empty() ? "no face is tagged with a name" : "no face is tagged with that name");
}

std::vector<PersonFiles> people_to_enroll(const EnrollArguments& arguments, const ErrorSink& passed_over) {
  if (arguments.from_tags) return tagged_people(arguments, passed_over);
  if (!arguments.name.empty()) return {{checked_name(arguments.name), arguments.inputs}};
  std::vector<PersonFiles> people;
  for (const std::filesystem::path& input : arguments.inputs) {
    if (std::error_code ignored; std::filesystem::is_regular_file(input, ignored)) {
      throw UsageError(input.string() + ": say who this is with --name NAME, or give a folder");
    }
    std::ranges::move(people_in(input), std::back_inserter(people));
  }
  return people;
}

void print_enrolment(const Enrolment& enrolment) {
  for (const Error& failure : enrolment.failures) report_error(failure.what());
  if (enrolment.added == 0 && enrolment.repeated == 0) return;
  print(fmt::format("{}: {} new template{}{}\n", printable(enrolment.name), enrolment.added,
                    enrolment.added == 1 ? "" : "s",
                    enrolment.repeated > 0 ? fmt::format(", {} already enrolled", enrolment.repeated) : ""));
}

Exit enroll_stranger(const EnrollArguments& arguments, Context& context) {
  if (arguments.name.empty() || arguments.index.empty() || arguments.unknown == 0 || !arguments.inputs.empty()) {
    throw UsageError("to name a stranger, give just --name NAME --from-index FILE --unknown N");
  }
  const std::string name = checked_name(arguments.name);
  print_enrolment(
      Archive(arguments.index, context.gallery()).enroll(name, arguments.unknown, {!arguments.no_crops, warn}));
  return Exit::done;
}

Exit enroll(const EnrollArguments& arguments, Context& context) {
  if (!arguments.index.empty() || arguments.unknown != 0) return enroll_stranger(arguments, context);
  if (arguments.inputs.empty()) throw UsageError("INPUT is required");
  bool is_whole = true;
  const std::vector<PersonFiles> people = people_to_enroll(arguments, [&](const Error& error) {
    report_error(error.what());
    is_whole = false;
  });
  Gallery gallery = context.gallery();
  Progress bar("Enrolling");
  const std::vector<Enrolment> results =
      gallery.enroll(people, {!arguments.no_crops, warn, bar.sink(), context.options.threads, print_enrolment});
  std::vector<std::filesystem::path> files;
  for (const PersonFiles& person : people) files.insert(files.end(), person.files.begin(), person.files.end());
  note_precision(gallery.try_int8(files));
  is_whole &= std::ranges::all_of(results, [](const Enrolment& it) { return it.failures.empty(); });
  return is_whole ? Exit::done : Exit::failed;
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
  verb.flag("--from-tags", arguments.from_tags, "Take the names from the XMP face regions of these photos and folders");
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
