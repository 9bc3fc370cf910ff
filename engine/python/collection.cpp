#include <l1face/collection.h>

#include <future>
#include <variant>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

/// A name, or a stranger's number.
using Label = std::variant<int64_t, std::string>;
using Tracks = std::vector<int64_t>;
using Labels = std::vector<Label>;
/// Each a stranger's number and whom they may be.
using StrangersAndPeople = std::vector<std::pair<int64_t, Label>>;

/// A Collection that is asked by labels, without the GIL.
struct Labelled {
  Labelled(const Gallery& people, const fs::path& index, const NamingOptions& naming)
      : gallery(people), collection(people, index, naming) {}

  Who who(const Label& label) const {
    if (const auto* number = std::get_if<int64_t>(&label)) return {true, *number};
    const auto& name = std::get<std::string>(label);
    if (const std::optional<Person> person = gallery.find(name)) return {false, person->id};
    throw Error(Errc::unknown_person, gallery.file(), "nobody is enrolled as " + name);
  }

  std::vector<Who> all(const Labels& labels) const {
    std::vector<Who> subjects;
    for (const Label& label : labels) subjects.push_back(who(label));
    return subjects;
  }

  std::vector<QuestionId> questions(const StrangersAndPeople& doubts) const {
    std::vector<QuestionId> ids;
    for (const auto& [stranger, other] : doubts) ids.push_back({stranger, 0, who(other)});
    return ids;
  }

  Result<"Change"> change(const std::function<Change()>& make) const {
    const auto [made, subject] = released([&] {
      Change done = make();
      return std::pair(done, done.subject ? std::optional(collection.profile(*done.subject)) : std::nullopt);
    });
    return as_result(made, subject);
  }

  Gallery gallery;
  Collection collection;
};

void wait_for(const Labelled& it) {
  std::stop_source stop;
  const std::future<void> done = std::async(std::launch::async, [&] { it.collection.wait(stop.get_token()); });
  try {
    while (done.wait_for(std::chrono::milliseconds(40)) != std::future_status::ready) raise_pending_signals(0);
  } catch (const py::error_already_set&) {
    stop.request_stop();
    throw;
  }
  if (const std::string problem = it.collection.status().problem; !problem.empty()) throw Error(Errc::io, problem);
}

void bind_questions(py::class_<Labelled>& type) {
  type.def("wait", wait_for, WithoutGil())
      .def("profiles",
           [](const Labelled& it, int shelf, const std::string& text, const Page& page) {
             return as_results(released([&] { return it.collection.profiles(Shelf{shelf}, text, page).items; }));
           })
      .def("profile",
           [](const Labelled& it, const Label& who) {
             return as_result(released([&] { return it.collection.profile(it.who(who)); }));
           })
      .def("likeliest",
           [](const Labelled& it, const Label& who, size_t count) {
             return as_results(released([&] { return it.collection.likeliest(it.who(who), count); }));
           })
      .def("faces",
           [](const Labelled& it, const Label& who, const Page& page) {
             return as_results(released([&] { return it.collection.faces(it.who(who), page).items; }));
           })
      .def("questions",
           [](const Labelled& it, const Page& page) {
             return as_results(released([&] { return it.collection.questions(page).items; }));
           })
      .def("doubts",
           [](const Labelled& it, const std::optional<Label>& person, const Page& page) {
             return as_results(released([&] {
               return it.collection.doubts(person ? std::optional(it.who(*person)) : std::nullopt, page).items;
             }));
           })
      .def("picture",
           [](const Labelled& it, int64_t track) {
             return py::bytes(released([&] { return it.collection.face_picture(track); }));
           })
      .def("cover_picture",
           [](const Labelled& it, int64_t track) {
             return py::bytes(released([&] { return it.collection.cover_picture(track); }));
           })
      .def("count_to_forget", [](const Labelled& it, const Label& who) {
        return as_result(released([&] { return it.collection.count_to_forget(it.who(who)); }));
      });
}

void bind_changes(py::class_<Labelled>& type) {
  type.def("name",
           [](Labelled& it, const Labels& who, const std::string& name) {
             return it.change([&] {
               return who.size() == 1 ? it.collection.name(it.who(who[0]), name)
                                      : it.collection.name(it.all(who), name);
             });
           })
      .def("merge",
           [](Labelled& it, const Labels& who, const Label& into) {
             return it.change([&] {
               return who.size() == 1 ? it.collection.merge(it.who(who[0]), it.who(into))
                                      : it.collection.merge(it.all(who), it.who(into));
             });
           })
      .def("set_hidden",
           [](Labelled& it, const Labels& who, bool hidden) {
             return it.change([&] { return it.collection.set_hidden(it.all(who), hidden); });
           })
      .def("set_cover",
           [](Labelled& it, int64_t face) { return it.change([&] { return it.collection.set_cover(face); }); })
      .def("settle",
           [](Labelled& it, const StrangersAndPeople& yes, const StrangersAndPeople& no) {
             return it.change([&] { return it.collection.settle(it.questions(yes), it.questions(no)); });
           })
      .def("reject",
           [](Labelled& it, const Tracks& faces) { return it.change([&] { return it.collection.reject(faces); }); })
      .def("dismiss",
           [](Labelled& it, const Tracks& faces) { return it.change([&] { return it.collection.dismiss(faces); }); })
      .def("move",
           [](Labelled& it, const Tracks& faces, const Label& to) {
             const auto* name = std::get_if<std::string>(&to);
             return it.change(
                 [&] { return name ? it.collection.move(faces, *name) : it.collection.move(faces, it.who(to)); });
           })
      .def("answer",
           [](Labelled& it, int64_t stranger, int64_t face, const Label& other, bool same) {
             return it.change([&] { return it.collection.answer({stranger, face, it.who(other)}, same); });
           })
      .def("enroll",
           [](Labelled& it, const std::string& name, const Hinted<"collections.abc.Callable[[], object]">& enroll) {
             return it.change([&] {
               return it.collection.enroll(name, [&](const EnrollOptions& /*unused*/) {
                 const py::gil_scoped_acquire held;
                 enroll();
               });
             });
           })
      .def("remove_template",
           [](Labelled& it, int64_t id) { return it.change([&] { return it.collection.remove_template(id); }); })
      .def("undo", [](Labelled& it, int64_t change) { return it.change([&] { return it.collection.undo(change); }); })
      .def("forget",
           [](Labelled& it, const Label& who) { return it.change([&] { return it.collection.forget(it.who(who)); }); });
}

void bind_places(py::class_<Labelled>& type) {
  using Sides = std::array<float, 4>;
  using File = std::optional<fs::path>;
  const auto box_of = [](const Sides& sides) { return Box{sides[0], sides[1], sides[2], sides[3]}; };
  const auto choice_of = [](const Labelled& it, const std::string& name, const File& file) {
    it.collection.read_tags();
    return TagChoice{name, file ? std::optional(it.collection.file_at(*file)) : std::nullopt};
  };
  type.def("add_face",
           [=](Labelled& it, const fs::path& file, const Sides& box, double time,
               const std::optional<std::string>& name) {
             return it.change(
                 [&] { return it.collection.add_face(it.collection.file_at(file), box_of(box), time, name); });
           })
      .def("split", [](Labelled& it, int64_t face,
                       double time) { return it.change([&] { return it.collection.split(face, time); }); })
      .def("tags",
           [=](const Labelled& it, const std::string& name, const File& file) {
             std::vector<std::pair<TaggedFace, fs::path>> tags = released([&] {
               decltype(tags) found;
               for (const TaggedFace& tag : it.collection.tags(choice_of(it, name, file)))
                 found.emplace_back(tag, it.collection.timeline(tag.file).path);
               return found;
             });
             return as_list(tags, [](const auto& tag) { return as_result(tag.first, tag.second); });
           })
      .def("accept_tags",
           [=](Labelled& it, const std::string& name, const File& file) {
             return it.change([&] { return it.collection.accept_tags(choice_of(it, name, file)); });
           })
      .def("masks",
           [](Labelled& it, const fs::path& file, const Labels& kept, const Progress& progress) {
             return as_results(released([&] {
               const int64_t id = it.collection.file_at(file);
               it.collection.scan_for_hiding(id, as_progress_sink(progress));
               return it.collection.masks(id, 0, INFINITY, it.all(kept)).value_or(std::vector<MaskedFrame>());
             }));
           })
      .def("add_mask",
           [=](Labelled& it, const fs::path& file, const Sides& box, double from, double to) {
             return it.change(
                 [&] { return it.collection.add_mask(it.collection.file_at(file), box_of(box), from, to); });
           })
      .def("remove_mask",
           [](Labelled& it, const fs::path& file, std::array<float, 2> point, double time, const Labels& kept) {
             return it.change([&] {
               return it.collection.remove_mask(it.collection.file_at(file), {point[0], point[1]}, time, it.all(kept));
             });
           });
}

}  // namespace

void bind_collection(py::module_& module) {
  py::class_<Labelled> type(module, "Collection");
  type.def(py::init([](const Gallery& gallery, const fs::path& index, const NamingOptions& naming) {
    return released([&] { return std::make_unique<Labelled>(gallery, index, naming); });
  }));
  bind_questions(type);
  bind_changes(type);
  bind_places(type);
}

}  // namespace l1face::python
