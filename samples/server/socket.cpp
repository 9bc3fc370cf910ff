#include "samples/server/socket.h"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <l1face/error.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace l1face::server {
namespace {

std::string address_text(const sockaddr* address) {
  std::array<char, NI_MAXHOST> text{};
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

/// Containers and virtual machines have networks that no phone is on.
bool is_virtual(std::string_view interface) {
  return std::ranges::any_of(std::array{"br-", "cni", "docker", "lxc", "lxd", "podman", "veth", "virbr", "vmnet"},
                             [&](const char* prefix) { return interface.starts_with(prefix); });
}

/// This machine's address on its network, in IPv4 if it has one.
std::string outward_address(bool or_ipv6) {
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  std::string best = "127.0.0.1";
  for (const ifaddrs* it = first; it; it = it->ifa_next) {
    if (!it->ifa_addr || !(it->ifa_flags & IFF_RUNNING) || (it->ifa_flags & IFF_LOOPBACK) || is_virtual(it->ifa_name))
      continue;
    if (it->ifa_addr->sa_family == AF_INET) return address_text(it->ifa_addr);
    if (or_ipv6 && it->ifa_addr->sa_family == AF_INET6 &&
        !IN6_IS_ADDR_LINKLOCAL(&reinterpret_cast<const sockaddr_in6*>(it->ifa_addr)->sin6_addr))
      best = address_text(it->ifa_addr);
  }
  return best;
}

int port_of(const Descriptor& socket) {
  sockaddr_in6 address{};  // Both families keep their port in the same place.
  socklen_t size = sizeof address;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

Socket listen_on(const std::string& host, int port) {
  const auto failure = [&](std::string_view cause) {
    return Error(Errc::network, fmt::format("cannot listen on {}, port {}: {}", host, port, cause));
  };
  const std::string bare = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &hints, &found))
    throw failure(gai_strerror(code));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket.get() < 0) throw failure(std::generic_category().message(errno));
  const int on = 1, off = 0;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (found->ai_family == AF_INET6) setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0) {
    throw failure(errno == EADDRINUSE ? "another program has that port; choose one with --port"
                                      : std::generic_category().message(errno));
  }

  const std::string address = address_text(found->ai_addr);
  const std::string shown = address == "0.0.0.0" || address == "::" ? outward_address(address == "::") : bare;
  const int bound_port = port_of(socket);
  return {std::move(socket), bound_port, address.starts_with("127.") || address == "::1",
          shown.find(':') == std::string::npos ? shown : "[" + shown + "]"};
}

}  // namespace l1face::server
