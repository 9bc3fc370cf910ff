#include "samples/server/compreface/protocol.h"

#include <fmt/format.h>
#include <l1face/scan.h>
#include <openssl/evp.h>

#include <charconv>
#include <cmath>

#include "samples/server/token.h"

namespace l1face::server::compreface {
namespace {

constexpr std::string_view kIdPrefix = "00000000-0000-4000-8000-";
constexpr std::string_view kStaticPrefix = "/api/v1/static/";

int status_for(Code code) {
  switch (code) {
    case Code::unknown_key:
    case Code::unknown_image:
    case Code::unknown_subject:
    case Code::unknown_embedding:
      return 404;
    case Code::forbidden:
      return 405;
    case Code::engine:
      return 500;
    default:
      return 400;
  }
}

Code code_for(Errc cause) {
  switch (cause) {
    case Errc::no_usable_face:
      return Code::no_face;
    case Errc::unknown_person:
      return Code::unknown_subject;
    case Errc::dimension_mismatch:
      return Code::embedding_size;
    case Errc::invalid_argument:
      return Code::constraint;
    case Errc::limit_exceeded:
      return Code::other;
    default:
      return Code::engine;
  }
}

Response answer_with(int status, Code code, const std::string& message) {
  Response response = refusal(status, message);
  response.body = json({{"message", message}, {"code", static_cast<int>(code)}}).body;
  return response;
}

/// It may be broken into lines.
std::string from_base64(const std::string& text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> decoder(EVP_ENCODE_CTX_new(),
                                                                                EVP_ENCODE_CTX_free);
  std::string bytes(text.size(), '\0');
  auto* const out = reinterpret_cast<unsigned char*>(bytes.data());
  int most = 0, rest = 0;
  EVP_DecodeInit(decoder.get());
  if (EVP_DecodeUpdate(decoder.get(), out, &most, reinterpret_cast<const unsigned char*>(text.data()),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(decoder.get(), out + most, &rest) < 0)
    throw Refusal(Code::file_type, "the picture is not in base64");
  bytes.resize(static_cast<size_t>(most) + static_cast<size_t>(rest));
  return bytes;
}

}  // namespace

Refusal::Refusal(Code why, const std::string& message) : HttpError(status_for(why), message), code(why) {}

void check_key(const Request& request, const std::function<bool(std::string_view)>& is_token) {
  std::string_view key = request.header("x-api-key");
  if (request.path.starts_with(kStaticPrefix)) {
    key = split(std::string_view(request.path).substr(kStaticPrefix.size()), '/').front();
  } else if (!request.headers.contains("x-api-key")) {
    throw Refusal(Code::missing_key, "Missing header: x-api-key");
  }
  if (is_token(key)) return;
  if (!is_uuid(key)) throw Refusal(Code::constraint, "the API key must be a UUID");
  throw Refusal(Code::unknown_key, "that key is not this server's token");
}

Response refusal_of_exception() {
  try {
    throw;
  } catch (const Refusal& error) {
    return answer_with(error.status, error.code, error.what());
  } catch (const HttpError& error) {
    return answer_with(error.status, error.status == 400 ? Code::bad_argument : Code::other, error.what());
  } catch (const Error& error) {
    return answer_with(status_for(code_for(error.code())), code_for(error.code()), error.cause());
  } catch (const Json::exception& error) {
    return answer_with(400, Code::bad_argument, error.what());
  } catch (const std::exception& error) {
    return answer_with(500, Code::engine, error.what());
  }
}

Image picture_in(const Request& request, const std::string& name) {
  std::string decoded;
  const std::string* bytes = nullptr;
  if (request.header("content-type").starts_with("application/json")) {
    if (const Json body = request.json(); body.contains(name))
      bytes = &(decoded = from_base64(body.at(name).get_ref<const std::string&>()));
  } else if (const auto part = request.form.find(name); part != request.form.end()) {
    bytes = &part->second;
  }
  if (bytes == nullptr) throw Refusal(Code::missing_part, fmt::format("Required part {} is missing", name));
  try {
    return decode_photo(*bytes);
  } catch (const Error& error) {
    throw Refusal(Code::file_type, error.what());
  }
}

bool flag_in(const Request& request, const std::string& name, bool otherwise) {
  const std::string text = lower_case(request.text(name).value_or(""));
  if (text.empty()) return otherwise;
  if (text != "true" && text != "false" && text != "1" && text != "0")
    throw Refusal(Code::bad_argument, name + " must be true or false");
  return text == "true" || text == "1";
}

std::string image_id(int64_t id) { return fmt::format("{}{:012x}", kIdPrefix, id); }

int64_t template_id(std::string_view uuid) {
  int64_t id = 0;
  if (is_uuid(uuid) && uuid.starts_with(kIdPrefix))
    std::from_chars(&uuid[kIdPrefix.size()], uuid.data() + uuid.size(), id, 16);
  return id;
}

double similarity(float cosine, float threshold) {
  /// At this, a fifth of the way from the threshold to 1 gives 0.9, and a usual match 0.97.
  constexpr double kSteepness = 6;
  constexpr double kBelowMatches = 0.4, kAboveStrangers = 0.39, kSteps = 1e5;
  const double distance = std::max(1.0 - cosine, 0.0) / std::max(1.0 - threshold, 1e-6);  // 1 at the threshold.
  const double value = cosine >= threshold ? 1 - kBelowMatches * std::pow(distance, kSteepness)
                                           : kAboveStrangers * std::pow(std::max(distance, 1.0), -kSteepness);
  return std::round(value * kSteps) / kSteps;
}

}  // namespace l1face::server::compreface
