// The arithmetic of a network's large products. Its other layers always run in float.
//
//   l1face::Models models({.precision = l1face::Precision::fp32});
//
// Threads: this is a plain value.
#pragma once

namespace l1face {

enum class Precision { fp32, int8 };

constexpr const char* name_of(Precision precision) { return precision == Precision::int8 ? "int8" : "fp32"; }

}  // namespace l1face
