// The program's verbs, each in the file of its name.
#pragma once

#include "samples/cli/command.h"

namespace l1face::cli {

void add_enroll(Command& program);
void add_scan(Command& program);
void add_find(Command& program);
void add_live(Command& program);
void add_serve(Command& program);
void add_detect(Command& program);
void add_embed(Command& program);
void add_compare(Command& program);
void add_calibrate(Command& program);
void add_index(Command& program);
void add_backup(Command& program);
void add_people(Command& program);
void add_models(Command& program);
void add_info(Command& program);
void add_bench(Command& program);
void add_manual(Command& program);

}  // namespace l1face::cli
