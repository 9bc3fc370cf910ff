// A gallery and a scan index, kept ready for browsing and correcting. An Archive reads its file for each question. A
// Collection holds every track's name and times in memory, and follows what other programs change in either file.
//
//   l1face::Collection collection(gallery, "videos.l1x");
//   collection.wait();
//   const l1face::Change named = collection.name(collection.profiles(l1face::Shelf::strangers).items.at(0).who, "Ada");
//   collection.undo(named.id);
//
// A change is on the disk when its call returns, and every Archive of the index sees it. Answers show it at once. What
// a changed gallery means for a large index's other faces follows in the background.
//
// Threads: any thread may call any method at any time. Changes take turns, and questions do not wait for them.
#pragma once

#include <l1face/browsing.h>
#include <l1face/history.h>

#include <stop_token>

namespace l1face {

class Collection {
 public:
  /// Without an `index`, or until that exists, it has people and no faces. Throws if the index is damaged or another
  /// embedder's. It is read in the background.
  explicit Collection(const Gallery& gallery, const std::filesystem::path& index = {},
                      const NamingOptions& naming = {});
  Collection(Collection&&) noexcept;
  Collection& operator=(Collection&&) noexcept;
  ~Collection();

  CollectionStatus status() const;
  /// Returns once answers hold all that was in both files at the call, or on `stop`.
  void wait(const std::stop_token& stop = {}) const;

  // Questions. A subject, face or file that is not there is Errc::not_found.
  /// The most seen first. `text` is part of their labels, in any case and with or without accents.
  Listing<Profile> profiles(Shelf shelf, std::string_view text = {}, const Page& page = {}) const;
  Profile profile(Who who) const;
  /// The people who are most like a stranger, however little, to offer as names. None whom the user has ruled out.
  std::vector<Profile> likeliest(Who stranger, size_t count) const;
  /// The least sure first, and the confirmed last.
  Listing<SeenFace> faces(Who who, const Page& page = {}) const;
  /// A JPEG of 192 pixels square. Empty if none was kept.
  std::string face_picture(int64_t face) const;
  /// The same, with colour in place of the black where it reaches beyond its picture.
  std::string cover_picture(int64_t face) const;
  /// The most useful first.
  Listing<Question> questions(const Page& page = {}) const;
  /// Those of the questions that ask whether a stranger is `person`, or else anyone enrolled. Each person's come
  /// together, and the person whose answers settle the most faces first.
  Listing<Question> doubts(std::optional<Who> person = {}, const Page& page = {}) const;
  /// What a running scan has found that has neither a name nor a group yet, the latest first. They can be moved.
  Listing<SeenFace> new_faces(const Page& page = {}) const;
  /// The newest first.
  Listing<Timeline> search(const Search& search, const Page& page = {}) const;
  /// Those whose paths hold `text`, in order.
  Listing<FolderCount> folders(std::string_view text = {}, const Page& page = {}) const;
  Timeline timeline(int64_t file) const;
  int64_t file_at(const std::filesystem::path& path) const;
  /// Throws if the file has changed or gone since it was scanned.
  std::filesystem::path path_of(int64_t file) const;
  FramedFaces boxes(int64_t file, double from, double to) const;

  // Changes. Those to faces and strangers need an index that can be written.
  /// Renames a person. A stranger's best faces are enrolled if any is fit, and the name holds for the whole group.
  Change name(Who who, std::string_view name);
  /// Of a person and a stranger, the person stays.
  Change merge(Who who, Who into);
  Change set_hidden(Who who, bool hidden);
  /// These three do the same to many, as one change. Only strangers can be named or merged so.
  Change name(std::span<const Who> strangers, std::string_view name);
  Change merge(std::span<const Who> strangers, Who into);
  Change set_hidden(std::span<const Who> subjects, bool hidden);
  /// Confirms a person's face, and makes it their Profile::best_track for as long as it is theirs.
  Change set_cover(int64_t face);
  /// Takes faces from their person or stranger. They become new strangers.
  Change reject(std::span<const int64_t> faces);
  /// Says that these are no faces.
  Change dismiss(std::span<const int64_t> faces);
  /// To their own person, this confirms them.
  Change move(std::span<const int64_t> faces, Who to);
  /// A new name is enrolled from the best of them.
  Change move(std::span<const int64_t> faces, std::string_view name);
  Change answer(const QuestionId& question, bool same);
  /// Confirms some doubts() and declines others, as one change.
  Change settle(std::span<const QuestionId> yes, std::span<const QuestionId> no);
  /// Calls `enroll`, which adds templates to `name` by any means, so that it can be undone.
  Change enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll);
  Change remove_template(int64_t id);
  /// Takes back one of the last hundred changes, which are kept in memory. Throws Errc::invalid_argument if that would
  /// override a later change to a person, or if anyone has been forgotten since.
  Change undo(int64_t change);
  /// Erases a person or a stranger from the gallery and all its stores, as GalleryFile::forget() does. The warnings
  /// name those that are out of reach. No change so far can be undone then.
  Change forget(Who who);
  /// What that would erase.
  Forgetting count_to_forget(Who who) const;

  // The visits of a history of the same gallery. Whoever was wrongly enrolled from a visit loses those templates, and
  // the cameras learn from what is said for as long as the visit is kept.
  /// The people who are most like the visitor, as above.
  std::vector<Profile> likeliest(const History& history, int64_t visit, size_t count) const;
  /// These two enrol the best views, if any is fit. The second names all the visits of a stranger.
  Change name_visit(const History& history, int64_t visit, std::string_view name);
  Change name_visitor(const History& history, int64_t unknown, std::string_view name);
  /// "Not this person". Faces that are more like this one than like the person lose the name too.
  Change reject_visit(const History& history, int64_t visit);
  /// "Not a face". It is no longer listed, and the same thing at the same place is no visit again.
  Change dismiss_visit(const History& history, int64_t visit);

  // Places in a picture, in its pixels. These read the file again.
  /// A face that was missed. In a video, it is followed from `time` for some seconds either way.
  Change add_face(int64_t file, const Box& box, double time = 0, std::optional<std::string_view> name = {});
  /// Makes two faces of a track: one before `time`, and one from then on.
  Change split(int64_t face, double time);

  // Face tags. They are read in the background, and name nobody until they are accepted. Those on a face that is
  // confirmed, rejected or erased are left out, and so are the names of people who were forgotten.
  /// Returns once all are read as they are now.
  void read_tags() const;
  std::vector<TaggedFace> tags(const TagChoice& choice = {}) const;
  /// The most faces first.
  Listing<TaggedName> tagged_names(const Page& page = {}) const;
  /// Confirms their faces, adds those that were missed, and enrols the new names.
  Change accept_tags(const TagChoice& choice = {});

  // What a blurred copy hides, if it keeps the faces of `kept` or else of all people who are not hidden.
  /// The copy needs the same scan, and then finds it in the index.
  void scan_for_hiding(int64_t file, const ProgressSink& progress = {});
  /// Empty until that has been done.
  std::optional<std::vector<MaskedFrame>> masks(int64_t file, double from, double to,
                                                std::span<const Who> kept = {}) const;
  /// It covers a face with a name too.
  Change add_mask(int64_t file, const Box& area, double from = 0, double to = std::numeric_limits<double>::infinity());
  /// Each that lies on `point` at that time, from where it comes to where it goes.
  Change remove_mask(int64_t file, Point point, double time = 0, std::span<const Who> kept = {});

  // Folders. The index keeps which are followed, and is created if need be. Archive::add() follows those it is given.
  /// Holds for all folders within it too, until something else is said of one of those.
  void follow(const std::filesystem::path& folder, const ScanSettings& settings = {});
  void unfollow(const std::filesystem::path& folder);
  /// By path.
  std::vector<FollowedFolder> followed_folders() const;
  /// Hands `sink` what has come, changed or gone in the followed folders within `roots`, once it has stopped changing.
  /// Call it about once a second: it looks only as often as costs next to nothing.
  void keep_up(std::span<const std::filesystem::path> roots, const FolderOptions& options, const FolderNewsSink& sink);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
