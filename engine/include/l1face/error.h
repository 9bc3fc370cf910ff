// Every failure in l1face is an Error, whose message says what failed, where, and what to do.
//
//   try { index.add(ids, vectors); } catch (const l1face::Error& error) { std::puts(error.what()); }
//
// Threads: an Error is a plain value.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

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
  /// Its message is "FILE: cause". An address that was given for a file loses its password.
  Error(Errc code, const std::filesystem::path& file, std::string_view cause);

  Errc code() const noexcept { return code_; }
  /// The file, folder or source that it is about. Empty if there is none.
  const std::filesystem::path& file() const noexcept;
  /// The message without that file.
  const char* cause() const noexcept;

 private:
  struct Parts;
  Error(Errc code, std::shared_ptr<const Parts> parts);

  Errc code_;
  std::shared_ptr<const Parts> parts_;  ///< Shared, since copying an exception must not throw.
};

/// An Error whose message has several lines. Any other message is one line, unless a user's text in it breaks it.
class LongError : public Error {
 public:
  using Error::Error;
};

/// For a system call on `file` that has just failed, with errno's text as its cause.
Error system_error(const std::filesystem::path& file, std::string_view action);

/// `address` without its user and password, and with every other part that looks like a secret as "***".
std::string without_secrets(std::string_view address);

/// Receives one-line warnings, since the library never prints. May be empty.
using WarningSink = std::function<void(const std::string&)>;
/// Receives what went wrong with one file, while the work goes on. May be empty.
using ErrorSink = std::function<void(const Error&)>;
/// Receives the share of a job that is done, from 0 to 1, on the thread that started it. Throwing stops the job.
/// May be empty.
using ProgressSink = std::function<void(double)>;

}  // namespace l1face
