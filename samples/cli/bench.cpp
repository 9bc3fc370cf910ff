#include "samples/cli/bench.h"

#include "samples/cli/verbs.h"

namespace l1face::cli {

void add_bench(Command& program) {
  Command& bench = program.verb("bench", "Measure this machine's speed, on one core");
  add_bench_match(bench);
  add_bench_net(bench);
  add_bench_scan(bench);
}

}  // namespace l1face::cli
