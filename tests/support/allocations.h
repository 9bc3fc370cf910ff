// Counts calls to operator new. A test program that includes this links support/allocations.cpp.
#pragma once

#include <cstddef>

namespace l1face::test {

/// How many this thread has made so far.
size_t allocations();

}  // namespace l1face::test
