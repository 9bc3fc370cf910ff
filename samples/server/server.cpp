#include "samples/server/server.h"

#include <fmt/format.h>
#include <l1face/about.h>

#include "samples/server/camera_routes.h"
#include "samples/server/compreface/routes.h"
#include "samples/server/export_routes.h"
#include "samples/server/listener.h"
#include "samples/server/media_routes.h"
#include "samples/server/page_routes.h"
#include "samples/server/people_routes.h"
#include "samples/server/place_routes.h"
#include "samples/server/search_routes.h"
#include "samples/server/status_route.h"
#include "samples/server/token.h"
#include "samples/server/visit_routes.h"

namespace l1face::server {
namespace {

/// With one, a video's clip would hold up every picture.
constexpr int kLeastHeavyAtOnce = 2;

int heavy_at_once(const ServerOptions& options) {
  return std::max(kLeastHeavyAtOnce, options.threads > 0 ? options.threads : describe_machine().cores);
}

std::vector<std::string> names_of(const ServerOptions& options) {
  std::vector<std::string> names = options.allowed_hosts;
  names.push_back(fmt::format("{}:{}", options.host, options.port));
  return names;
}

WatchOptions watch_options(const ServerOptions& options) {
  return {.naming = options.naming,
          .min_face = options.min_face,
          .on_event = options.on_event,
          .on_status = options.on_camera_status,
          .warn = options.warn,
          .cameras = options.cameras};
}

}  // namespace

/// The port is taken first, so that a busy one fails early. The listener ends first, since its handlers use the rest.
struct Server::Parts {
  Parts(Gallery people, History visits, ServerOptions given)
      : options(std::move(given)), gallery(std::move(people)), history(std::move(visits)) {
    add_page_routes(router, access);
    add_people_routes(router, collection, gallery, exports);
    add_search_routes(router, collection, gallery.models());
    add_media_routes(router, collection);
    add_place_routes(router, collection, hiding);
    add_scan_routes(router, places, collection, scan, options.min_face);
    add_camera_routes(router, cameras, history);
    add_visit_routes(router, history, collection);
    add_export_routes(router, exports, gallery.models());
    compreface::add_subject_routes(router, gallery, options.may_delete_all);
    compreface::add_matching_routes(router, gallery, options.naming);
    add_status_route(router, {!options.index.empty(), !options.folders.empty(), history.days()}, collection, scan,
                     exports, cameras);

    listener.emplace(std::move(socket.descriptor), options.tls_certificate, options.tls_key, access, router);
  }
  ~Parts() { cameras.stop(); }  // The listener would wait for those who wait for a frame.

  const ServerOptions options;
  const bool tls = !options.tls_certificate.empty();
  Socket socket = listen_on(options.host, options.port);
  const Access access{kept_token(options.token_file, options.warn),
                      socket.port,
                      tls,
                      names_of(options),
                      options.base_path,
                      options.warn};

  Gallery gallery;
  Collection collection{gallery, options.index, options.naming};
  const Folders places{options.folders};
  ScanJob scan{{options.index, options.folders, options.exclude, options.naming, options.threads, options.warn},
               gallery,
               collection};
  ExportJob exports{options.index, gallery, options.naming, options.threads, collection};
  HidingJob hiding{collection};
  History history;
  Cameras cameras{options.sources, history, watch_options(options), options.zones_file};

  Router router{heavy_at_once(options)};
  std::optional<Listener> listener;
};

Server::Server(const Gallery& gallery, const History& history, const ServerOptions& options)
    : parts_(std::make_unique<Parts>(gallery, history, options)) {
  if (options.warn && !parts_->tls && !parts_->socket.is_loopback) {
    options.warn(
        "listening beyond this machine without TLS, so others on the network can read the faces and the token; add "
        "--tls-cert and --tls-key");
  }
}

Server::~Server() = default;

std::string Server::address() const {
  return fmt::format("{}://{}:{}{}/?token={}", parts_->tls ? "https" : "http", parts_->socket.host, parts_->socket.port,
                     parts_->options.base_path, parts_->access.token());
}

std::string Server::page_for_others() const {
  const ServerOptions& options = parts_->options;
  const bool is_everywhere = options.host == "0.0.0.0" || options.host == "::";
  const std::string own = is_everywhere ? machine_name() : parts_->socket.host;
  NamedHost named(options.allowed_hosts.empty() ? own : options.allowed_hosts.front());
  // A name for a server that listens only on loopback must be a proxy's.
  const bool is_proxy = !named.scheme.empty() || (parts_->socket.is_loopback && !options.allowed_hosts.empty());
  if (!named.has_port() && !is_proxy) named.host += fmt::format(":{}", parts_->socket.port);
  if (named.scheme.empty()) named.scheme = parts_->tls ? "https" : "http";
  return fmt::format("{}://{}{}/", named.scheme, named.host, options.base_path);
}

}  // namespace l1face::server
