#pragma once

#include "engine/enrolment/enroller.h"

namespace l1face {

/// Adds each person's new faces in one transaction. A bad file does not stop the others.
std::vector<Enrolment> enroll_files(Stills& stills, WatchedGallery& gallery, std::span<const PersonFiles> people,
                                    const EnrollOptions& options);

}  // namespace l1face
