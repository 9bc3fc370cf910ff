// The parts of `l1face bench`, and the stopwatch that they share.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "samples/cli/command.h"

namespace l1face::cli {

void add_bench_match(Command& bench);
void add_bench_net(Command& bench);
void add_bench_scan(Command& bench);

/// The most that one core does in a second with the active kernels. All 0 for the scalar ones.
struct Peaks {
  double float_multiply_adds;
  double byte_multiply_adds;
  double look_ups;
  double memory_bytes;
};

Peaks measure_peaks();
/// Bytes a second when reading `bytes` over and over, from whichever cache holds that many.
double read_rate(size_t bytes);
/// The machine and its peaks, as the heading of a report.
std::string describe(const Peaks& peaks);
std::string as_percentage(double share);

/// The seconds of a call to `work`, sampled over about `seconds` after a warm-up, the least first. Short calls are
/// timed in runs.
template <class Work>
std::vector<double> sampled_seconds(double seconds, Work work) {
  const auto time = [&](size_t calls) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t i = 0; i < calls; ++i) work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  size_t calls = 1;
  while (time(calls) < 2e-4) calls *= 2;
  std::vector<double> samples;
  for (double spent = 0; spent < seconds || samples.size() < 5; spent += samples.back()) samples.push_back(time(calls));
  std::ranges::sort(samples);
  for (double& sample : samples) sample /= static_cast<double>(calls);
  return samples;
}

template <class Work>
double median_seconds(double seconds, Work work) {
  const std::vector<double> samples = sampled_seconds(seconds, work);
  return samples[samples.size() / 2];
}

}  // namespace l1face::cli
