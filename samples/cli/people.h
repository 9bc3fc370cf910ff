// The verbs under `people` that have files of their own, and what they share.
#pragma once

#include "samples/cli/command.h"
#include "samples/cli/context.h"

namespace l1face::cli {

void add_people_reject(Command& people);
void add_people_check(Command& people);
void add_people_export(Command& people);
void add_people_import(Command& people);
void add_people_migrate(Command& people);

/// Throws if there is none yet.
GalleryFile existing_gallery(const Context& context);
/// "1 template", or "2 templates".
std::string counted(size_t count, std::string_view noun);
size_t count_templates(const std::vector<Person>& people);
void print_lacking_crops(const std::vector<Person>& people);

}  // namespace l1face::cli
