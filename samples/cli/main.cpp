#include <l1face/waiting.h>

#include <sstream>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

Exit run(int argc, const char* const* argv) {
  Context context;
  Command program("l1face", "Says who is in a video, and when.", L1FACE_VERSION, context);
  program.footer(
      "To start:\n"
      "  l1face enroll people/     # a sub-folder of photos for each person\n"
      "  l1face scan party.mp4 --video named.mp4\n"
      "`l1face VERB --help` explains a verb.");
  add_enroll(program);
  add_scan(program);
  add_find(program);
  add_live(program);
  add_serve(program);
  add_detect(program);
  add_embed(program);
  add_compare(program);
  add_calibrate(program);
  add_people(program);
  add_index(program);
  add_backup(program);
  add_models(program);
  add_info(program);
  add_bench(program);
  add_manual(program);
  return program.run(argc, argv);
}

void tell_of_wait(const std::filesystem::path& file) noexcept {
  note(file.string() + ": waiting, since another program has it locked");
}

void report_lines(const LongError& error) {
  std::istringstream lines(std::string("l1face: ") + error.what());
  for (std::string line; std::getline(lines, line);) note(line);
}

}  // namespace
}  // namespace l1face::cli

int main(int argc, char** argv) {
  using namespace l1face::cli;
  catch_interrupts();
  l1face::set_wait_notice(tell_of_wait);
  Exit exit = Exit::failed;
  try {
    exit = run(argc, argv);
  } catch (const std::bad_alloc&) {
    report_error("out of memory");
  } catch (const l1face::LongError& error) {
    report_lines(error);
  } catch (const std::exception& error) {
    if (!interrupted()) report_error(error.what());
  }
  finish_interrupt();
  return static_cast<int>(exit);
}
