#include <l1face/index.h>
#include <pybind11/stl/filesystem.h>

#include <climits>

#include "engine/python/arrays.h"
#include "engine/python/conversions.h"
#include "engine/python/fast_method.h"

namespace l1face::python {
namespace {

using py::literals::operator""_a;
using std::to_string;
using Ids = Hinted<"numpy.typing.NDArray[numpy.int64]">;

constexpr const char* kIndexDoc = R"(An in-memory face index: vectors in, the best ids out, by cosine.

An id is a person, and may have several templates. C-contiguous float32 vectors and int64 ids are read where they
are; anything else is converted first. Methods release the GIL, and any thread may call any of them at any time.)";

constexpr const char* kSearchDoc =
    R"(search($self, /, queries, k=1, mode='exact', threads=1, min_score=None, among=None)
--

Returns (scores, ids), each of shape (n, k): the best k distinct ids for each of n queries, best first.

A flat query counts as one row. An id scores as its best template does. Places that no id fills, because the index
has too few or the others score less than `min_score`, hold Index.NO_ID and minus infinity. If `among` is given, only
those ids count.

Mode "exact" finds what a brute force finds. Mode "fast" scans short codes and re-ranks the best: its scores are
exact, but it may miss a weak match. More than one thread splits the gallery, which pays from about 100,000 faces on.)";

int as_count(py::handle value, const char* name) {
  if (!PyIndex_Check(value.ptr()))
    throw py::type_error(std::string(name) + " must be an integer, not " + Py_TYPE(value.ptr())->tp_name);
  const Py_ssize_t count = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (count == -1 && PyErr_Occurred()) throw py::error_already_set();
  if (count < 1 || count > INT_MAX) {
    throw py::value_error(std::string(name) + " must be from 1 to " + to_string(INT_MAX) + ", not " +
                          std::string(py::repr(value)));
  }
  return static_cast<int>(count);
}

float as_score(py::handle value) {
  const double score = PyFloat_AsDouble(value.ptr());
  if (score == -1 && PyErr_Occurred()) throw py::error_already_set();
  return static_cast<float>(score);
}

SearchMode as_mode(py::handle value) {
  if (PyUnicode_Check(value.ptr())) {
    if (PyUnicode_CompareWithASCIIString(value.ptr(), "exact") == 0) return SearchMode::exact;
    if (PyUnicode_CompareWithASCIIString(value.ptr(), "fast") == 0) return SearchMode::fast;
  }
  throw py::value_error("mode must be 'exact' or 'fast', not " + std::string(py::repr(value)));
}

/// For ids whose order does not matter.
auto as_ids(py::handle ids, const char* name) {
  const bool is_unordered = PyAnySet_Check(ids.ptr()) || PyDictKeys_Check(ids.ptr());
  return as_integers(is_unordered ? py::list(py::reinterpret_borrow<py::object>(ids)) : ids, name);
}

int64_t as_id(py::handle id) {
  if (!PyIndex_Check(id.ptr()))
    throw py::type_error(std::string("id must be an integer, not ") + Py_TYPE(id.ptr())->tp_name);
  const auto ids = as_integers(id, "id");
  if (ids.values.size() != 1) throw py::type_error("id must be one integer");
  return ids.values[0];
}

void add(Index& index, const ArrayLike& id_list, const ArrayLike& rows) {
  const auto ids = as_integers(id_list, "ids");
  const auto vectors = as_rows(rows, index.dim(), "vectors");
  if (const size_t count = vectors.values.size() / index.dim(); count != ids.values.size()) {
    throw py::value_error("each vector needs one id, but there are " + to_string(count) + " vectors and " +
                          to_string(ids.values.size()) + " ids");
  }
  const py::gil_scoped_release released;
  index.add(ids.values, vectors.values);
}

size_t remove(Index& index, const ArrayLike& id_list) {
  const auto ids = as_ids(id_list, "ids");
  const py::gil_scoped_release released;
  return index.remove(ids.values);
}

size_t replace(Index& index, const Hinted<"int">& id, const ArrayLike& rows) {
  const int64_t number = as_id(id);
  const auto vectors = as_rows(rows, index.dim(), "vectors");
  return released([&] { return index.replace(number, vectors.values); });
}

Ids list_ids(const Index& index) {
  const std::vector<int64_t> ids = released([&] { return index.ids(); });
  const auto array = new_array<int64_t>({std::ssize(ids)});
  std::ranges::copy(ids, array.values.begin());
  return array.object;
}

Floats vectors_of(const Index& index, const Hinted<"int">& id) {
  const int64_t number = as_id(id);
  const std::vector<float> rows = released([&] { return index.vectors(number); });
  const auto dim = static_cast<Py_ssize_t>(index.dim());
  const auto array = new_array<float>({std::ssize(rows) / dim, dim});
  std::ranges::copy(rows, array.values.begin());
  return array.object;
}

py::object search(const FastCall& call) {
  static constexpr std::array kNames{"queries", "k", "mode", "threads", "min_score", "among"};
  const auto [rows, k, mode, threads, min_score, among] = call.arguments("search", kNames, 1);
  const auto& index = call.self.cast<const Index&>();
  const auto queries = as_rows(rows, index.dim(), "queries");
  const auto count = static_cast<Py_ssize_t>(queries.values.size() / index.dim());
  const int places = k ? as_count(k, "k") : 1;
  SearchOptions options;
  if (mode) options.mode = as_mode(mode);
  if (threads) options.threads = as_count(threads, "threads");
  if (min_score && !min_score.is_none()) options.min_score = as_score(min_score);
  const auto wanted = among && !among.is_none() ? std::optional(as_ids(among, "among")) : std::nullopt;
  if (wanted) options.among = wanted->values;

  const auto scores = new_array<float>({count, places});
  const auto ids = new_array<int64_t>({count, places});
  {
    const py::gil_scoped_release released;
    index.search(queries.values, scores.values, ids.values, options);
  }
  return py::make_tuple(scores.object, ids.object);
}

std::pair<Floats, Ids> search_above(const Index& index, const ArrayLike& row, float min_score) {
  const auto query = as_rows(row, index.dim(), "query");
  if (query.values.size() != index.dim())
    throw py::value_error("search_above() takes one query, not " + to_string(query.values.size() / index.dim()));
  std::vector<Match> matches;
  {
    const py::gil_scoped_release released;
    matches = index.search_above(query.values, min_score);
  }
  const auto scores = new_array<float>({std::ssize(matches)});
  const auto ids = new_array<int64_t>({std::ssize(matches)});
  std::ranges::transform(matches, scores.values.begin(), &Match::score);
  std::ranges::transform(matches, ids.values.begin(), &Match::id);
  return {scores.object, ids.object};
}

std::string index_repr(const Index& index) {
  return "<l1face.Index of " + to_string(index.size()) + " templates, dim=" + to_string(index.dim()) + ">";
}

}  // namespace

void bind_index(py::module_& module) {
  py::class_<Index> index(module, "Index", kIndexDoc);
  index.attr("NO_ID") = Index::kNoId;
  index
      .def(py::init([](const Hinted<"int">& dim) { return Index(as_count(dim, "dim")); }), "dim"_a = 128,
           "Makes an empty index for vectors of `dim` values, from 32 to 2,048.")
      .def("__len__", &Index::size, WithoutGil(), "The number of templates.")
      .def("__repr__", index_repr, WithoutGil())
      .def_property_readonly("dim", &Index::dim, "The number of values in a vector.")
      .def_property_readonly("memory_bytes", py::cpp_function(&Index::memory_bytes, WithoutGil()),
                             "The memory that the index holds.")
      .def("add", add, "ids"_a, "vectors"_a,
           "Adds a template for each id, which may be any int64 but NO_ID. Vectors need not have unit length.\n\n"
           "If any of them is zero or not finite, raises ValueError and adds none.")
      .def("remove", remove, "ids"_a, "Removes all templates of these ids, and returns how many there were.")
      .def("replace", replace, "id"_a, "vectors"_a,
           "Makes these an id's only templates, in one step, and returns how many it had.")
      .def("ids", list_ids, "Each id once, the lowest first.")
      .def("vectors", vectors_of, "id"_a, "An id's templates as unit rows, or no rows if it is not there.")
      .def(py::pickle([](const Index& faces) { return py::bytes(released([&] { return faces.to_bytes(); })); },
                      [](const py::bytes& saved) {
                        const std::string_view bytes = saved;
                        return released([&] { return Index::from_bytes(bytes); });
                      }))
      .def("__reduce__",  // Without it, pickle's first two protocols would end the process.
           [](const py::object& self) -> py::tuple {
             return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                                   py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
           })
      .def("search_above", search_above, "query"_a, "min_score"_a,
           "Returns flat (scores, ids): every id that scores at least `min_score` against one query, best first.")
      .def("save", &Index::save, "file"_a, WithoutGil(),
           "Replaces `file` whole or not at all. Only its owner may read it.")
      .def_static("load", &Index::load, "file"_a, WithoutGil(),
                  "Reads what save() wrote. Raises ValueError if the file is damaged or of another kind.");
  def_fast_method<search>(index, "search", kSearchDoc);
}

}  // namespace l1face::python
