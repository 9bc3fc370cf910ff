// Every failure in l1face is an Error, whose message says what failed, where, and what to do.
//
//   try { index.add(ids, vectors); } catch (const l1face::Error& error) { std::puts(error.what()); }
//
// Threads: an Error is a plain value.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace l1face {

enum class Errc {
  invalid_argument = 1,  ///< The caller passed a value that can never work.
  dimension_mismatch,    ///< A vector has the wrong number of values.
  not_found,             ///< A file or a model does not exist.
  io,                    ///< The system refused a read or a write.
  bad_format,            ///< A file is empty, cut short, damaged or of another kind.
  unsupported,           ///< The input is sound, but needs something that this build or CPU lacks.
  wrong_model,           ///< Stored templates were made by another embedder.
  network,               ///< A download or a stream failed.
  limit_exceeded,        ///< The input is larger than a documented limit.
  cancelled,             ///< The caller asked to stop.
  no_usable_face,        ///< A picture has no face that is fit to enrol.
  unknown_person,        ///< Nobody of that name is enrolled.
};

class Error : public std::runtime_error {
 public:
  Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Errc code() const noexcept { return code_; }

 private:
  Errc code_;
};

/// Receives one-line warnings, since the library never prints. May be empty.
using WarningSink = std::function<void(const std::string&)>;

}  // namespace l1face
