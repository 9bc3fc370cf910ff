// Plain values in a blob, as they lie in memory.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace l1face {

template <class T>
void put_value(const T& value, std::string& bytes) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Takes it off the front of `bytes`, or returns false if they are too few.
template <class T>
bool take_value(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

}  // namespace l1face
