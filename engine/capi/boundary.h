// What every C function does on the way in and out.
#pragma once

#include <l1face/error.h>
#include <l1face_match.h>

#include <cstring>
#include <span>
#include <string>

namespace l1face::capi {

/// Turns the exception that is being handled into a status and this thread's last error.
l1face_status record_failure() noexcept;

template <class Work>
l1face_status guarded(Work work) noexcept {
  try {
    work();
    return L1FACE_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(Errc::invalid_argument, std::string(name) + " is NULL");
  return pointer;
}

template <class T, class Value>
void set_if_wanted(T* place, Value value) {
  if (place != nullptr) *place = value;
}

/// With no rows, the pointer may be null.
template <class T>
std::span<T> rows(T* values, size_t count, size_t width, const char* name) {
  if (width != 0 && count > PTRDIFF_MAX / sizeof(T) / width)
    throw Error(Errc::limit_exceeded, std::string(name) + " would not fit in memory");
  return {count * width == 0 ? values : given(values, name), count * width};
}

/// Sets `*handle` to a new Handle around what `make` returns, or to null.
template <class Handle, class Make>
l1face_status create(Handle** handle, Make make) noexcept {
  return guarded([&] {
    *given(handle, "the place for the handle") = nullptr;
    *handle = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new): guarded() handles it.
  });
}

/// C may put any number in an enum, which C++ must not read as one.
template <class Enum>
int number_in(const Enum& value) {
  static_assert(sizeof(Enum) == sizeof(int));
  int number = 0;
  std::memcpy(&number, &value, sizeof number);
  return number;
}

/// Takes a number for one of Enum's values, which run from 0 to `last`.
template <class Enum>
Enum one_of(double number, Enum last, const char* name) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (number == value) return static_cast<Enum>(value);
  }
  throw Error(Errc::invalid_argument, std::string("there is no such ") + name);
}

}  // namespace l1face::capi
