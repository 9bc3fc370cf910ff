// Ctrl-C, SIGTERM, SIGHUP and a closed pipe only set a flag, so that the program unwinds and leaves no temporary file.
// A long loop must look at the flag. A second Ctrl-C ends the program at once, and SIGTERM within seconds.
#pragma once

namespace l1face::cli {

void catch_interrupts();
bool interrupted();
/// Throws an Error with Errc::cancelled.
void throw_if_interrupted();
/// Dies of the signal that was caught, if any, so that a calling shell knows to stop too.
void finish_interrupt();

}  // namespace l1face::cli
