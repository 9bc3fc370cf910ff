#include <l1face/watch.h>

#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_watch {
  Watch watch;
  // The last event, and what it points into.
  Event event{};
  l1face_event given_event{};
};

l1face_status l1face_watch_start(const char* const* sources, size_t count, const l1face_gallery* gallery,
                                 const l1face_naming* naming, l1face_warning_visitor* warn, void* context,
                                 l1face_watch** watch) {
  return create(watch, [&] {
    WatchOptions options{naming_of(naming)};
    if (warn != nullptr) options.warn = [=](const std::string& line) { warn(context, line.c_str()); };
    return Watch(texts<std::string>(sources, count, "sources"), given(gallery, "gallery")->gallery, options);
  });
}

l1face_status l1face_watch_next(l1face_watch* watch, double seconds, const l1face_event** event) {
  return guarded([&] {
    *given(event, "event") = nullptr;
    std::optional<Event> next = given(watch, "watch")->watch.next(seconds < 0 ? std::nullopt : std::optional(seconds));
    if (!next) return;
    const Event& it = watch->event = std::move(*next);
    watch->given_event = {it.kind == Event::Kind::arrive ? L1FACE_ARRIVE : L1FACE_LEAVE,
                          it.source.c_str(),
                          c_name(it.name),
                          it.unknown,
                          it.score,
                          it.time,
                          it.stay,
                          std::chrono::duration<double>(it.clock.time_since_epoch()).count(),
                          it.visit,
                          {it.box.x, it.box.y, it.box.width, it.box.height},
                          c_name(it.replaces),
                          it.replaced_visit,
                          c_name(it.maybe),
                          it.is_unclear ? 1 : 0};
    *event = &watch->given_event;
  });
}

int l1face_watch_ended(const l1face_watch* watch) { return watch == nullptr || watch->watch.ended(); }

l1face_status l1face_watch_stop(l1face_watch* watch) {
  return guarded([&] { given(watch, "watch")->watch.stop(); });
}

void l1face_watch_destroy(l1face_watch* watch) { delete watch; }
