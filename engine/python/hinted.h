// Python objects that carry a type hint, from which the stubs in _core.pyi are generated.
#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>

namespace l1face::python {
namespace py = pybind11;

/// A text as a template's argument.
template <size_t kSize>
struct Hint {
  constexpr Hint(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }

  char text[kSize]{};
};

/// Any object: nothing checks it against the hint.
template <Hint kHint>
struct Hinted : py::object {
  using py::object::object;
  Hinted(py::object value) : py::object(std::move(value)) {}

  static bool check_(py::handle value) { return static_cast<bool>(value); }  // NOLINT(readability-identifier-naming)
};

using ArrayLike = Hinted<"numpy.typing.ArrayLike">;
using Floats = Hinted<"numpy.typing.NDArray[numpy.float32]">;
using Progress = Hinted<"collections.abc.Callable[[float], object] | None">;
using Warn = Hinted<"collections.abc.Callable[[str], None]">;

}  // namespace l1face::python

template <l1face::python::Hint kHint>
struct pybind11::detail::handle_type_name<l1face::python::Hinted<kHint>> {
  static constexpr auto name = const_name(kHint.text);  // NOLINT(readability-identifier-naming)
};
