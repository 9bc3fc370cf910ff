// All of `l1face serve`: the page and its routes, over a gallery, an index and cameras.
//
//   const l1face::server::Server server(gallery, history, {.index = "videos.l1x", .token_file = "token"});
//   std::puts(server.address().c_str());
//
// Threads: it answers on threads of its own, from its construction to its end.
#pragma once

#include <l1face/events.h>
#include <l1face/history.h>

namespace l1face::server {

struct ServerOptions {
  std::filesystem::path index{};
  std::vector<std::filesystem::path> folders{};  ///< Those that the page may add to the index.
  std::vector<std::string> exclude{};            ///< As in FolderOptions.
  std::vector<std::string> sources{};            ///< Of cameras.
  std::vector<CameraOptions> cameras{};          ///< As in WatchOptions.
  std::filesystem::path zones_file{};            ///< Keeps the zones that are drawn in the page.
  NamingOptions naming{};
  std::optional<float> min_face{};
  int threads = 0;  ///< 0: one a core.

  std::string host = "127.0.0.1";
  int port = 8642;                           ///< 0: a free one.
  std::vector<std::string> allowed_hosts{};  ///< Further names or origins by which it is reached.
  std::string base_path{};                   ///< Such as "/faces", without a closing slash.
  std::filesystem::path token_file{};        ///< It is made if it does not exist.
  std::filesystem::path tls_certificate{};   ///< Both are PEM files, or both are empty.
  std::filesystem::path tls_key{};
  bool may_delete_all = false;  ///< Whether CompreFace's clients may empty the gallery.

  WarningSink warn{};  ///< Called on any thread.
  decltype(WatchOptions::on_status) on_camera_status{};
  decltype(WatchOptions::on_event) on_event{};
};

class Server {
 public:
  /// The cameras' visits go into `history`, which is of the same gallery.
  Server(const Gallery& gallery, const History& history, const ServerOptions& options);
  ~Server();

  /// What to open in a browser. It holds the token.
  std::string address() const;
  /// The page's address for links, by the first of the allowed hosts if there is any. It holds no token.
  std::string page_for_others() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace l1face::server
