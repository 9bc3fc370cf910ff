// Plain values in a blob, as they lie in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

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

/// Writes plain values, and strings, vectors and optionals of them. An Unpacker reads them with the same calls.
struct Packer {
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  template <class T, class Visit>
  void each(const std::vector<T>& values, Visit&& visit) {
    put(uint64_t{values.size()});
    for (const T& value : values) visit(value);
  }
  template <class T, class Visit>
  void maybe(const std::optional<T>& value, Visit&& visit) {
    put(value.has_value());
    if (value) visit(*value);
  }

  std::string bytes;

 private:
  void put(const auto& value) { put_value(value, bytes); }
  void put(const std::string& text) {
    put(uint64_t{text.size()});
    bytes += text;
  }
  template <class T>
  void put(const std::vector<T>& values) {
    each(values, *this);
  }
};

/// Once the bytes have run out, it leaves values as they are.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (take(values), ...);
  }
  template <class T, class Visit>
  void each(std::vector<T>& values, Visit&& visit) {
    for (size_t left = count(); left > 0 && !is_short_; --left) visit(values.emplace_back());
  }
  template <class T, class Visit>
  void maybe(std::optional<T>& value, Visit&& visit) {
    bool is_there = false;
    take(is_there);
    if (is_there) visit(value.emplace());
  }

  /// Whether the bytes held exactly what was asked of them.
  bool took_all() const { return !is_short_ && bytes_.empty(); }

 private:
  size_t count() {
    uint64_t size = 0;
    take(size);
    is_short_ = is_short_ || size > bytes_.size();
    return is_short_ ? 0 : size;
  }
  void take(auto& value) { is_short_ = is_short_ || !take_value(bytes_, value); }
  void take(bool& value) {
    uint8_t byte = 0;
    take(byte);
    value = byte != 0;
  }
  void take(std::string& text) {
    const size_t size = count();
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
  }
  template <class T>
  void take(std::vector<T>& values) {
    each(values, *this);
  }

  std::string_view bytes_;
  bool is_short_ = false;
};

}  // namespace l1face
