// NumPy arrays as spans. This goes through NumPy's C interface, because pybind11's array class allocates for every
// shape, which shows in a call that lasts a microsecond. Everything here needs the GIL, except the use of the spans.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "engine/python/module.h"

namespace l1face::python {

/// A C-contiguous array, and its values, which last as long as `object` does.
template <class T>
struct Array {
  py::object object;
  std::span<T> values;
};

/// Must come before everything else here.
void import_numpy();

/// Reads rows of `width` real numbers, or one flat row. Copies only what is not C-contiguous float32 already.
/// `name` is what errors call the argument.
Array<const float> as_rows(py::handle source, size_t width, const char* name);
/// Reads a flat list of real numbers, or one number, likewise.
Array<const float> as_reals(py::handle source, const char* name);
/// Reads a flat list of integers, or one integer. Copies only what is not C-contiguous int64 already.
Array<const int64_t> as_integers(py::handle source, const char* name);

/// Makes an uninitialised array of float, int64_t or uint8_t.
template <class T>
Array<T> new_array(std::initializer_list<Py_ssize_t> shape);

}  // namespace l1face::python
