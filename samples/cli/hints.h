// The library's messages say what to do in words. The program says it with its own verbs and flags.
#pragma once

#include <string>

namespace l1face::cli {

std::string with_hints(std::string message);

}  // namespace l1face::cli
