// What lies behind the public classes, for the library itself and for benchmarks.
#pragma once

#include "engine/enrolment/enroller.h"
#include "engine/recognition/internals.h"

namespace l1face {

/// Names the visits, and enrols `views` or else their own.
Enrolment enroll_visits(const History& history, std::span<const int64_t> visits, std::string_view name,
                        const EnrollOptions& options, std::vector<FaceSample> views = {});
void reject_visit(const History& history, int64_t visit);

}  // namespace l1face
