// The verbs under `people` that have files of their own, and what they share.
#pragma once

#include "samples/cli/command.h"
#include "samples/cli/context.h"

namespace l1face::cli {

void add_people_show(Command& people);
void add_people_remove_template(Command& people);
void add_people_forget(Command& people);
void add_people_reject(Command& people);
void add_people_check(Command& people);
void add_people_export(Command& people);
void add_people_import(Command& people);
void add_people_migrate(Command& people);

/// Warns that a store is out of reach, and of what follows from that.
void warn_of_store(const StoreReport& store, const std::string& consequence);

/// Throws if there is none yet.
GalleryFile existing_gallery(const Context& context);
/// Its canonical form. One that is no name is wrong usage.
std::string checked_name(const std::string& name);
size_t count_templates(const std::vector<Person>& people);
void print_lacking_crops(const std::vector<Person>& people);

}  // namespace l1face::cli
