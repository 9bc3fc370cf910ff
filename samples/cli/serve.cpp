#include <fmt/format.h>
#include <l1face/archive.h>

#include <csignal>
#include <thread>

#include "samples/cli/camera_options.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/interrupt.h"
#include "samples/cli/notices.h"
#include "samples/cli/recognition_options.h"
#include "samples/cli/verbs.h"
#include "samples/server/access.h"
#include "samples/server/server.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

constexpr int kLastPort = 65535;
constexpr std::chrono::milliseconds kStopInterval{50};

struct ServeArguments {
  std::vector<fs::path> sources;
  RecognitionOptions recognition;
  CameraFlags cameras;
  NoticeFlags notices;
  server::ServerOptions server;
};

void check_serve_usage(const server::ServerOptions& options) {
  if (!options.folders.empty() && options.index.empty())
    throw UsageError(options.folders.front().string() + " is a folder, and adding one needs --index FILE");
  if (options.tls_certificate.empty() != options.tls_key.empty())
    throw UsageError("--tls-cert and --tls-key go together");
  for (const std::string& host : options.allowed_hosts) {
    if (const std::string name = server::NamedHost(host).host;
        name.empty() || name.find_first_of("/*@ ") != std::string::npos)
      throw UsageError("--allow-host takes a name such as faces.example.org or https://faces.example.org:8443, not '" +
                       host + "'");
  }
}

/// "/faces" from "faces/", and "" from "/".
std::string plain_base_path(const std::string& given) {
  std::string path;
  for (const std::string_view part : server::split(given, '/')) {
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || std::string_view("-._~").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (part.starts_with('.') || !std::ranges::all_of(part, is_plain))
      throw UsageError("--base-path takes a plain path such as /faces, not '" + given + "'");
    if (!part.empty()) path.append("/").append(part);
  }
  return path;
}

/// A path that is not there, and that is written like no camera, address or video.
bool is_missing_folder(const fs::path& source) {
  const std::string& text = source.native();
  std::error_code ignored;
  return !fs::exists(source, ignored) && !source.has_extension() && !text.starts_with("/dev/") &&
         text.find_first_of(":@=") == std::string::npos && text.find_first_not_of("0123456789") != std::string::npos;
}

server::ServerOptions server_options(const ServeArguments& arguments, Context& context) {
  server::ServerOptions options = arguments.server;
  const auto is_away = [&](const fs::path& source) {
    std::error_code ignored;
    return !fs::exists(source, ignored) && fs::exists(options.index, ignored) &&
           Archive(options.index, context.gallery()).files_in({source}).empty();
  };
  for (const fs::path& source : arguments.sources) {
    if (std::error_code ignored; fs::is_directory(source, ignored)) {
      options.folders.push_back(source);
    } else if (is_away(source)) {
      warn(source.native() + ": is missing, and the index goes on answering for its files");
      options.folders.push_back(source);
    } else if (!options.index.empty() && is_missing_folder(source)) {
      throw Error(Errc::not_found, source, "no such folder");
    } else {
      options.sources.push_back(source);
    }
  }
  check_serve_usage(options);
  if (options.token_file.empty()) options.token_file = Gallery::default_file().replace_filename("token");
  options.base_path = plain_base_path(options.base_path);
  options.zones_file = context.zones_file();
  options.cameras = arguments.cameras.cameras(options.sources.size());
  options.naming = arguments.recognition.naming();
  options.min_face = arguments.recognition.min_face();
  options.threads = context.options.threads;
  options.warn = warn;
  return options;
}

Exit serve(const ServeArguments& arguments, Context& context) {
  server::ServerOptions options = server_options(arguments, context);
  std::vector<fs::path> others = context.files_to_keep(files_read_by(options.sources));
  others.insert(others.end(), {options.index, options.token_file});
  const Gallery gallery = context.gallery();
  const History history =
      arguments.cameras.history(gallery, options.naming, others, !arguments.notices.webhook.empty());
  Notices notices(arguments.notices, history);
  SourceReporter reporter;
  options.on_camera_status = [&](const std::string& title, const SourceStatus& status) {
    reporter.report(title, status);
    notices.tell(title, status);
  };
  options.on_event = [&](const Event& event) { notices.tell(event); };
  std::signal(SIGPIPE, SIG_IGN);  // A client that hangs up must not end the server.
  const server::Server server(gallery, history, options);
  notices.start(titles_of(options.sources, options.cameras), server.page_for_others());
  print(server.address() + "\n");
  while (!interrupted()) std::this_thread::sleep_for(kStopInterval);
  return Exit::done;
}

}  // namespace

void add_serve(Command& program) {
  Command& verb = program.verb("serve", "See, name and correct people in a browser, and watch cameras there");
  auto& arguments = verb.storage<ServeArguments>();
  server::ServerOptions& options = arguments.server;
  verb.argument("SOURCE", arguments.sources,
                "A camera, as for `live`, or a folder to add to the index and keep up with", Need::optional);
  verb.take_config();
  verb.option("--index", "FILE", options.index, "The scan index to show and correct");
  verb.repeated("--exclude", "GLOB", options.exclude,
                "In folders, leave out what has such a name or path. May be repeated");
  verb.number("--port", options.port, 0, kLastPort,
              fmt::format("The port to listen on; 0 takes a free one (default: {})", options.port));
  verb.option("--host", "ADDRESS", options.host,
              fmt::format("Where to listen; 0.0.0.0 lets other machines in (default: {})", options.host));
  verb.repeated("--allow-host", "NAME", options.allowed_hosts,
                "Another name or origin by which it is reached, such as a reverse proxy's; may be repeated");
  verb.option("--base-path", "PATH", options.base_path, "Where a reverse proxy puts it, such as /faces");
  verb.option("--token-file", "FILE", options.token_file,
              "Holds the token, and is made if need be (default: ~/.local/share/l1face/token)");
  verb.option("--tls-cert", "FILE", options.tls_certificate, "Serve HTTPS with this certificate, in PEM");
  verb.option("--tls-key", "FILE", options.tls_key, "The certificate's private key, in PEM");
  verb.flag("--allow-delete-all", options.may_delete_all, "Let CompreFace's clients delete everyone in the gallery");
  arguments.cameras.add_to(verb);
  arguments.notices.add_to(verb);
  arguments.recognition.add_to(verb);
  verb.footer(
      "It prints the address to open, and runs until Ctrl-C. Whoever has that address can see and change "
      "everything.\n\n"
      "Examples:\n"
      "  l1face serve ~/Pictures ~/Videos --index family.l1x\n"
      "  l1face serve @door.url --host 0.0.0.0 --tls-cert box.crt --tls-key box.key");
  verb.on_run([&arguments](Context& context) { return serve(arguments, context); });
}

}  // namespace l1face::cli
