#pragma once

#include "engine/jobs/scan/findings.h"

namespace l1face::cli {

/// A row for each appearance, or `if_none` if there is none.
std::string findings_table(const Findings& findings, const std::string& if_none);

}  // namespace l1face::cli
