#include <cstdio>
#include <filesystem>

#include "engine/capi/boundary.h"

namespace l1face::capi {
namespace {

static_assert(static_cast<int>(Errc::invalid_argument) == L1FACE_INVALID_ARGUMENT &&
              static_cast<int>(Errc::unknown_person) == L1FACE_UNKNOWN_PERSON);

// Not strings, so that recording a lack of memory needs none.
constexpr size_t kLongestText = 2048;
thread_local char last_error[kLongestText];
thread_local char last_file[kLongestText];
thread_local char last_cause[kLongestText];

l1face_status record(l1face_status status, const char* message, const char* file = "", const char* cause = nullptr) {
  std::snprintf(last_error, kLongestText, "%s", message);
  std::snprintf(last_file, kLongestText, "%s", file);
  std::snprintf(last_cause, kLongestText, "%s", cause != nullptr ? cause : message);
  return status;
}

}  // namespace

l1face_status record_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(static_cast<l1face_status>(error.code()), error.what(), error.file().string().c_str(), error.cause());
  } catch (const std::bad_alloc&) {
    return record(L1FACE_OUT_OF_MEMORY, l1face_status_text(L1FACE_OUT_OF_MEMORY));
  } catch (const std::filesystem::filesystem_error& error) {
    return record(L1FACE_IO, error.what());
  } catch (const std::exception& error) {
    return record(L1FACE_INTERNAL, error.what());
  } catch (...) {
    return record(L1FACE_INTERNAL, l1face_status_text(L1FACE_INTERNAL));
  }
}

}  // namespace l1face::capi

const char* l1face_version() { return L1FACE_VERSION; }

const char* l1face_last_error() { return l1face::capi::last_error; }
const char* l1face_last_error_file() { return l1face::capi::last_file; }
const char* l1face_last_error_cause() { return l1face::capi::last_cause; }

const char* l1face_status_text(l1face_status status) {
  static constexpr std::pair<l1face_status, const char*> kTexts[] = {
      {L1FACE_OK, "success"},
      {L1FACE_INVALID_ARGUMENT, "invalid argument"},
      {L1FACE_DIMENSION_MISMATCH, "wrong number of values in a vector"},
      {L1FACE_NOT_FOUND, "no such file or model"},
      {L1FACE_IO, "cannot read or write"},
      {L1FACE_BAD_FORMAT, "damaged file, or one of another kind"},
      {L1FACE_UNSUPPORTED, "not supported"},
      {L1FACE_WRONG_MODEL, "made by another embedder"},
      {L1FACE_NETWORK, "network failure"},
      {L1FACE_LIMIT_EXCEEDED, "over a limit"},
      {L1FACE_CANCELLED, "cancelled"},
      {L1FACE_NO_USABLE_FACE, "no usable face"},
      {L1FACE_UNKNOWN_PERSON, "nobody of that name"},
      {L1FACE_OUT_OF_MEMORY, "out of memory"},
      {L1FACE_INTERNAL, "internal error"}};
  for (const auto& [code, text] : kTexts) {
    if (code == l1face::capi::number_in(status)) return text;
  }
  return "unknown status";
}
