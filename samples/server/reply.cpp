#include "samples/server/reply.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "samples/server/access.h"
#include "samples/server/socket.h"

namespace l1face::server {
namespace {

struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};

/// Nothing unless `header` asks for one range, and HTTP lets the whole file answer any other.
std::optional<ByteRange> parse_range(std::string_view header, int64_t size) {
  constexpr std::string_view kUnit = "bytes=";
  if (!header.starts_with(kUnit)) return std::nullopt;
  const std::vector<std::string_view> ends = split(header.substr(kUnit.size()), '-');
  if (ends.size() != 2) return std::nullopt;
  const std::optional<int64_t> first = parse_integer(ends[0]), last = parse_integer(ends[1]);
  if (ends[0].empty() && last) return ByteRange{size - std::min(*last, size), size};
  if (first && ends[1].empty()) return ByteRange{*first, size};
  if (first && last && *first <= *last) return ByteRange{*first, std::min(*last, size - 1) + 1};
  return std::nullopt;
}

MHD_Response* body_from_memory(Response& response) {
  return MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY);
}

/// Gives `response` the status and the headers that go with it.
MHD_Response* body_from_file(const Request& request, Response& response) {
  Descriptor file(response.opened ? fcntl(response.opened->get(), F_DUPFD_CLOEXEC, 0)
                                  : open(response.file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) {
    response = refusal(404, system_error(response.file, "cannot read").what());
    return body_from_memory(response);
  }
  ByteRange range{0, status.st_size};
  const std::optional<ByteRange> asked = parse_range(request.header("range"), status.st_size);
  if (asked && !request.headers.contains("if-range")) {  // We give out nothing that it could match.
    range = *asked;
    if (range.begin >= range.end) {
      response = refusal(416, "the file ends before that range");
      response.headers.emplace_back("Content-Range", fmt::format("bytes */{}", status.st_size));
      return body_from_memory(response);
    }
    response.status = 206;
    response.headers.emplace_back("Content-Range",
                                  fmt::format("bytes {}-{}/{}", range.begin, range.end - 1, status.st_size));
  }
  response.headers.emplace_back("Accept-Ranges", "bytes");
  MHD_Response* body = MHD_create_response_from_fd_at_offset64(range.end - range.begin, file.get(), range.begin);
  if (body) file.release();
  return body;
}

}  // namespace

MHD_Result reply(MHD_Connection* connection, const Request& request, Response response) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> message(
      response.file.empty() && !response.opened ? body_from_memory(response) : body_from_file(request, response),
      MHD_destroy_response);
  if (!message) return MHD_NO;
  if (!response.type.empty()) response.headers.emplace_back("Content-Type", response.type);
  for (const auto& [name, value] : response.headers)
    MHD_add_response_header(message.get(), name.c_str(), value.c_str());
  for (const auto& [name, value] : safety_headers()) MHD_add_response_header(message.get(), name, value);
  return MHD_queue_response(connection, response.status, message.get());
}

}  // namespace l1face::server
