// What a Collection is asked, and what it answers.
//
//   for (const l1face::Profile& person : collection.profiles(l1face::Shelf::people).items) show(person.label());
//
// Threads: these are plain values.
#pragma once

#include <l1face/archive_options.h>
#include <l1face/findings.h>
#include <l1face/frame_result.h>

#include <chrono>
#include <compare>
#include <map>

namespace l1face {

enum class Shelf {
  people,
  strangers,
  hidden,
  seen_again,  ///< The strangers who have more than one face,
  seen_once,   ///< and the others.
};

template <class Item>
struct Listing {
  size_t total = 0;  ///< On all pages.
  std::vector<Item> items{};
};

/// A track in a video, or a face in a photo.
struct SeenFace {
  int64_t id = 0;  ///< As Archive::picture() takes it.
  int64_t file = 0;
  std::filesystem::path path;
  bool is_photo = false;
  double time = 0;               ///< When it is first seen.
  std::optional<float> score{};  ///< The cosine to its person, or to the rest of its group, if that is known.
  bool is_confirmed = false;
};

/// Is this stranger, or this one face, `other`?
struct QuestionId {
  int64_t stranger = 0;  ///< One of these two is 0.
  int64_t face = 0;
  Who other;
};

struct Question {
  QuestionId id;
  std::optional<Profile> stranger{};
  std::vector<SeenFace> faces{};  ///< The one in question, or the stranger's best few.
  Profile other;
  std::vector<SeenFace> other_faces{};
  float score = 0;
};

struct Search {
  std::vector<Who> subjects{};
  bool needs_all = true;      ///< Whether a file must show all of them, or any.
  std::vector<float> face{};  ///< If this embedding is given, only its appearances count.
  std::optional<bool> is_photo{};
  std::string path{};  ///< Part of a file's path, in any case and with or without accents.
  std::optional<std::chrono::sys_days> first_day{};
  std::optional<std::chrono::sys_days> last_day{};
  size_t most_lanes = 8;  ///< For each file, if nobody is asked for.
  bool together = false;  ///< Only the time in which all of the subjects are on screen counts.
};

/// One subject's appearances in a file.
struct Lane {
  Profile subject;
  std::vector<Segment> segments{};
};

struct Timeline {
  int64_t file = 0;
  std::filesystem::path path;
  bool is_photo = false;
  double duration = 0;
  std::chrono::sys_days day{};                  ///< When it was taken, or else last changed.
  std::string damage{};                         ///< If part of it could not be read: where.
  std::vector<Lane> lanes{};                    ///< People and then strangers, each the longest seen first.
  size_t more_lanes = 0;                        ///< That were left out.
  std::vector<std::filesystem::path> copies{};  ///< The other paths at which the same picture lies.
};

struct FolderCount {
  std::filesystem::path path;
  size_t files = 0;  ///< Directly in it.
};

/// A folder whose new and changed files are added as they come.
struct FollowedFolder {
  std::filesystem::path path;
  ScanSettings settings{};
};

/// Gets a followed folder that has changed, and what Archive::add() needs to catch up with it. Returns whether it has
/// done so. If not, it gets those files again.
using FolderNewsSink = std::function<bool(const std::filesystem::path& folder, const AddOptions& options)>;

struct FramedFaces {
  struct Face {
    int64_t id = 0;
    Who who;
    Box box;
  };
  struct Frame {
    double time = 0;
    std::vector<Face> faces{};
  };

  std::vector<Frame> frames;
  std::map<Who, Profile> subjects;
};

/// A name in a photo's face tags that could be accepted.
struct TaggedFace {
  std::string name;
  int64_t file = 0;
  int64_t face = 0;  ///< 0 where none is shown.
  Box box{};
};

struct TaggedName {
  std::string name;
  size_t faces = 0;
  std::vector<int64_t> samples{};  ///< A few of those faces.
};

/// Without either, it is all tags.
struct TagChoice {
  std::string name{};
  std::optional<int64_t> file{};
};

struct MaskedFrame {
  double time = 0;
  Masks masks{};
};

struct Change {
  int64_t id = 0;  ///< For undoing it. 0 if that cannot be done.
  std::string description;
  std::optional<Who> subject{};  ///< Whom it has made or left.
  std::vector<std::string> warnings{};
};

struct CollectionStatus {
  enum class State {
    loading,   ///< Answers still lack some of the index.
    updating,  ///< Some names may be from before a change to the gallery.
    ready,
  };

  State state = State::loading;
  int64_t revision = 0;   ///< Goes up when answers may have changed.
  std::string problem{};  ///< Why the files could not be read when that was last tried.
  size_t people = 0;
  size_t strangers = 0;
  size_t hidden = 0;
  size_t files = 0;
  size_t faces = 0;
  size_t questions = 0;
  std::optional<Change> latest{};  ///< The last that can be undone.
  size_t new_faces = 0;            ///< As Collection::new_faces() lists them.
};

}  // namespace l1face
