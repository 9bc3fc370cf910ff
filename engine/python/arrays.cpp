#include "engine/python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <string>
#include <type_traits>

namespace l1face::python {
namespace {

template <class T>
constexpr int kNumpyType = std::is_same_v<std::remove_const_t<T>, float> ? NPY_FLOAT32 : NPY_INT64;
template <>
constexpr int kNumpyType<uint8_t> = NPY_UINT8;

py::object take(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

PyArrayObject* raw(const py::object& array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

std::string describe(const py::object& array, const char* attribute) { return py::str(array.attr(attribute)); }

py::object as_array(py::handle source) {
  if (PyArray_Check(source.ptr())) return py::reinterpret_borrow<py::object>(source);
  return take(PyArray_FROM_O(source.ptr()));
}

py::object as_real_array(py::handle source, const char* name) {
  py::object array = as_array(source);
  const bool real = PyArray_ISFLOAT(raw(array)) || PyArray_ISINTEGER(raw(array));
  if (!real) throw py::type_error(std::string(name) + " must hold real numbers, not " + describe(array, "dtype"));
  return array;
}

void require_flat(const py::object& array, const char* name) {
  if (PyArray_NDIM(raw(array)) > 1)
    throw py::value_error(std::string(name) + " must have the shape (n,), not " + describe(array, "shape"));
}

template <class T>
Array<T> with_values(py::object array) {
  const std::span values(static_cast<T*>(PyArray_DATA(raw(array))), PyArray_SIZE(raw(array)));
  return {std::move(array), values};
}

template <class T>
Array<const T> contiguous(py::object array) {
  const bool fits = PyArray_TYPE(raw(array)) == kNumpyType<T> && PyArray_ISCARRAY_RO(raw(array));
  if (!fits) array = take(PyArray_FROM_OTF(array.ptr(), kNumpyType<T>, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST));
  return with_values<const T>(std::move(array));
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw py::error_already_set();
}

Array<const float> as_rows(py::handle source, size_t width, const char* name) {
  py::object array = as_real_array(source, name);
  const int axes = PyArray_NDIM(raw(array));
  const bool empty_list = axes == 1 && PyArray_DIM(raw(array), 0) == 0;
  if (!empty_list && (axes < 1 || axes > 2 || PyArray_DIM(raw(array), axes - 1) != static_cast<npy_intp>(width))) {
    const std::string values = std::to_string(width);
    throw py::value_error(std::string(name) + " must have the shape (n, " + values + ") or (" + values + ",), not " +
                          describe(array, "shape"));
  }
  return contiguous<float>(std::move(array));
}

Array<const float> as_reals(py::handle source, const char* name) {
  py::object array = as_real_array(source, name);
  require_flat(array, name);
  return contiguous<float>(std::move(array));
}

Array<const int64_t> as_integers(py::handle source, const char* name) {
  py::object array = as_array(source);
  // NumPy takes an empty list for one of floats.
  const bool integral = PyArray_ISINTEGER(raw(array)) || PyArray_SIZE(raw(array)) == 0;
  if (!integral)
    throw py::type_error(std::string(name) + " must be integers that fit int64, not " + describe(array, "dtype"));
  require_flat(array, name);
  const bool was_unsigned = PyArray_ISUNSIGNED(raw(array));
  Array<const int64_t> integers = contiguous<int64_t>(std::move(array));
  if (was_unsigned && std::ranges::any_of(integers.values, [](int64_t value) { return value < 0; }))
    throw py::value_error(std::string(name) + " must be less than 2**63");
  return integers;
}

template <class T>
Array<T> new_array(std::initializer_list<Py_ssize_t> shape) {
  return with_values<T>(take(PyArray_SimpleNew(static_cast<int>(shape.size()), shape.begin(), kNumpyType<T>)));
}

template Array<uint8_t> new_array(std::initializer_list<Py_ssize_t>);
template Array<float> new_array(std::initializer_list<Py_ssize_t>);
template Array<int64_t> new_array(std::initializer_list<Py_ssize_t>);

}  // namespace l1face::python
