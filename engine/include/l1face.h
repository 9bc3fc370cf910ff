/* l1face for C: pixels in, tracked and named faces out. Link with `pkg-config l1face`, which holds the index too.
 * `l1face-frames` is far smaller, and has all but photos, enrolling from files, archives and watches.
 *
 *   l1face_models_load(NULL, NULL, L1FACE_ALLOW_DOWNLOAD, &models);
 *   l1face_gallery_open("people.db", models, &gallery);
 *   l1face_recognizer_create(gallery, &recognizer);
 *   l1face_recognizer_track(recognizer, &frame, seconds, &faces, &count);
 *
 * Threads: any thread may use models and galleries at any time. One thread at a time uses a recognizer or an archive.
 * Handles may be destroyed in any order, since each keeps what it needs alive. Names are UTF-8. What a visitor is given
 * lasts for that call, and a place for a count or a result may be NULL unless it is all that the function gives.
 */
#ifndef L1FACE_H
#define L1FACE_H

#include <l1face_match.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct l1face_models l1face_models;
typedef struct l1face_gallery l1face_gallery;
typedef struct l1face_recognizer l1face_recognizer;
typedef struct l1face_photo l1face_photo;
typedef struct l1face_archive l1face_archive;
typedef struct l1face_watch l1face_watch;

typedef enum l1face_pixel_format {
  L1FACE_BGR = 0,
  L1FACE_RGB = 1,
  L1FACE_RGBA = 2,
  L1FACE_GREY = 3,
  L1FACE_NV12 = 4,
  L1FACE_I420 = 5,
  L1FACE_BGRA = 6
} l1face_pixel_format;

typedef enum l1face_yuv_matrix { L1FACE_BT601 = 0, L1FACE_BT709 = 1, L1FACE_BT2020 = 2 } l1face_yuv_matrix;

/* A view of the caller's memory, with 8 bits a sample. It is not used after the call that takes it. */
typedef struct l1face_image {
  l1face_pixel_format format;
  int width;
  int height;
  /* One plane for packed formats, Y and UV for NV12, and Y, U and V for I420. Chroma is half size, rounded up. */
  const uint8_t* planes[3];
  ptrdiff_t strides[3]; /* Bytes from one row to the next. 0: rows have no gap between them. */
  l1face_yuv_matrix matrix;
  int full_range;
} l1face_image;

typedef struct l1face_face {
  float x, y, width, height;
  const char* name;       /* NULL for a stranger. */
  float score;            /* The cosine to the nearest enrolled person, or 0 if there is none. */
  int64_t track;          /* From tracking: counted from 1, and never used twice in a stream. */
  int64_t unknown;        /* From tracking: a stranger's label. 0 with a name, and for a face's first moments. */
  const float* embedding; /* l1face_models_dim() values; for a track, pooled. NULL from detecting. */
  const float* landmarks; /* x and y of the right eye, left eye, nose, and right and left mouth. */
  float confidence;       /* The detector's. */
  float quality;          /* From 0 to 1. Below 0.15, a face is too poor to enrol. */
  const char* maybe;      /* Without a name: whom they may be, or NULL. */
  uint64_t reserved[3];   /* Zeros: room for later fields, so that this size never changes. */
} l1face_face;

/* How sure a match must be for a name. All zeros, or NULL in its place, gives the defaults. */
typedef struct l1face_naming {
  float false_alarm; /* The share of other people's faces that may get a name. */
  float threshold;   /* The cosine from which a face gets a name, in place of that. */
  l1face_search_mode search_mode;
  uint64_t reserved[4]; /* Zeros. */
} l1face_naming;

/* A JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or PNM, from a file or from its bytes. */
l1face_status l1face_photo_load(const char* file, l1face_photo** photo);
l1face_status l1face_photo_decode(const void* bytes, size_t size, l1face_photo** photo);
/* Upright and BGR. It lasts as long as the photo. */
const l1face_image* l1face_photo_image(const l1face_photo* photo);
void l1face_photo_destroy(l1face_photo* photo);

enum { L1FACE_ALLOW_DOWNLOAD = 1, L1FACE_FORCE_FP32 = 2, L1FACE_FORCE_INT8 = 4 };

/* `pack` is "sface", "dlib" or a pack file, and `folder` holds its files. NULL takes $L1FACE_PACK and $L1FACE_MODELS,
 * or else "sface" and the user's cache. `flags` is 0 or a sum of the values above. */
l1face_status l1face_models_load(const char* pack, const char* folder, unsigned flags, l1face_models** models);
size_t l1face_models_dim(const l1face_models* models);
/* The side of the embedder's square input, in pixels. */
int l1face_models_crop_size(const l1face_models* models);
void l1face_models_destroy(l1face_models* models);

/* Calls `visit` for every face in a still picture, the largest first. */
typedef void l1face_face_visitor(void* context, const l1face_face* face);
l1face_status l1face_models_detect(const l1face_models* models, const l1face_image* picture, l1face_face_visitor* visit,
                                   void* context);
/* These write a unit row of l1face_models_dim() values for each of `count` faces, from any detector: from ten values
 * for each, as in l1face_face; from x, y, width and height; or from square crops that are aligned already. */
l1face_status l1face_models_embed_landmarks(const l1face_models* models, const l1face_image* picture,
                                            const float* landmarks, size_t count, float* vectors);
l1face_status l1face_models_embed_boxes(const l1face_models* models, const l1face_image* picture, const float* boxes,
                                        size_t count, float* vectors);
l1face_status l1face_models_embed_aligned(const l1face_models* models, const l1face_image* crops, size_t count,
                                          float* vectors);
/* Compares the largest face of each: their cosine, and whether that reaches the pack's threshold for pairs. */
l1face_status l1face_models_verify(const l1face_models* models, const l1face_image* a, const l1face_image* b,
                                   float* score, int* same);

/* A file that does not exist is created with the first enrolment. NULL opens the l1face program's gallery. */
l1face_status l1face_gallery_open(const char* file, const l1face_models* models, l1face_gallery** gallery);
l1face_status l1face_gallery_open_in_memory(const l1face_models* models, l1face_gallery** gallery);
void l1face_gallery_destroy(l1face_gallery* gallery);

enum { L1FACE_NO_CROPS = 1 }; /* Keep no picture of the face. It can then not be migrated to other models. */

/* Each change is whole and on the disk when it returns. `added` counts the new templates, and may be NULL. */
l1face_status l1face_gallery_enroll(l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                    unsigned flags, size_t* added);
/* From a photo or a video. */
l1face_status l1face_gallery_enroll_file(l1face_gallery* gallery, const char* name, const char* file, unsigned flags,
                                         size_t* added);

typedef enum l1face_doubt_kind {
  L1FACE_UNLIKE_THEIR_OTHERS = 0, /* The face matches none of its person's others. */
  L1FACE_DARK_GLASSES = 1,        /* It may match strangers who wear them too. */
  L1FACE_LOOKALIKE = 2            /* It matches someone else. */
} l1face_doubt_kind;

/* Why a face that has been enrolled deserves a second look. */
typedef struct l1face_doubt {
  l1face_doubt_kind kind;
  int64_t template_id; /* Of a video's, the first. */
  const char* other;   /* The lookalike's name, or NULL. */
  float cosine;        /* To the lookalike, or to the nearest of their other faces. */
  const char* message;
} l1face_doubt;

typedef struct l1face_enrolment {
  const char* name;         /* As the gallery spells it. */
  const int64_t* templates; /* The ids of the new ones. */
  size_t added;             /* 0 if the person had this picture already. */
  const l1face_doubt* doubts;
  size_t doubt_count;
} l1face_enrolment;

/* The same two, which call `visit` once if they succeed. */
typedef void l1face_enrolment_visitor(void* context, const l1face_enrolment* enrolment);
l1face_status l1face_gallery_enroll_and_report(l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                               unsigned flags, l1face_enrolment_visitor* visit, void* context);
l1face_status l1face_gallery_enroll_file_and_report(l1face_gallery* gallery, const char* name, const char* file,
                                                    unsigned flags, l1face_enrolment_visitor* visit, void* context);

/* From `count` embeddings that these models made. */
l1face_status l1face_gallery_add(l1face_gallery* gallery, const char* name, const float* vectors, size_t count,
                                 size_t* added);
l1face_status l1face_gallery_rename(l1face_gallery* gallery, const char* name, const char* new_name);
l1face_status l1face_gallery_merge(l1face_gallery* gallery, const char* name, const char* into);
/* Erases the person, and their faces in every index and history that the gallery has been used with. If the file cannot
 * be written afresh afterwards, this fails with the person already gone. */
l1face_status l1face_gallery_forget(l1face_gallery* gallery, const char* name);
/* Calls `visit` for each of those, with the number of faces that would go. `problem` is NULL unless it is out of reach.
 * It then catches up when it is next used with the gallery. */
typedef void l1face_store_visitor(void* context, const char* file, size_t faces, const char* problem);
l1face_status l1face_gallery_count_to_forget(const l1face_gallery* gallery, const char* name,
                                             l1face_store_visitor* visit, void* context);
/* Takes in what other programs have changed in the file, as recognizers and searches do by themselves. */
l1face_status l1face_gallery_refresh(l1face_gallery* gallery);

/* Calls `visit` for everyone, by name. The name lasts for that call. */
typedef void l1face_person_visitor(void* context, const char* name, size_t templates);
l1face_status l1face_gallery_list(const l1face_gallery* gallery, l1face_person_visitor* visit, void* context);

/* Calls `visit` for each of a person's faces, the oldest first. `jpeg_size` is 0 if no crop was kept. */
typedef void l1face_template_visitor(void* context, int64_t id, const float* vector, const void* jpeg,
                                     size_t jpeg_size);
l1face_status l1face_gallery_templates(const l1face_gallery* gallery, const char* name, l1face_template_visitor* visit,
                                       void* context);
/* Its person stays, even if it was their last. */
l1face_status l1face_gallery_remove_template(l1face_gallery* gallery, int64_t id);
/* Calls `visit` for the `k` nearest people to each of `count` vectors, best first. `matched` says whether the score
 * reaches the threshold. */
typedef void l1face_match_visitor(void* context, size_t row, const char* name, float score, int matched);
l1face_status l1face_gallery_search(const l1face_gallery* gallery, const float* vectors, size_t count, size_t k,
                                    const l1face_naming* naming, l1face_match_visitor* visit, void* context);
/* Compares the picture's largest face with one person: the cosine to their nearest template, and whether it would get
 * their name if nobody else were enrolled. */
l1face_status l1face_gallery_verify(const l1face_gallery* gallery, const char* name, const l1face_image* picture,
                                    const l1face_naming* naming, float* score, int* same);

typedef enum l1face_option {
  L1FACE_OPTION_FALSE_ALARM = 0, /* As in l1face_naming: 0.005 at first. */
  L1FACE_OPTION_THRESHOLD = 1,   /* The cosine from which a face gets a name. The later of these two counts. */
  L1FACE_OPTION_MIN_FACE = 2,    /* The smallest face to look for in video, in pixels. */
  L1FACE_OPTION_SEARCH_MODE = 3  /* An l1face_search_mode. */
} l1face_option;

l1face_status l1face_recognizer_create(const l1face_gallery* gallery, l1face_recognizer** recognizer);
void l1face_recognizer_destroy(l1face_recognizer* recognizer);
/* Both of these forget all tracks and strangers. */
l1face_status l1face_recognizer_set(l1face_recognizer* recognizer, l1face_option option, double value);
l1face_status l1face_recognizer_reset(l1face_recognizer* recognizer);

/* The faces, and what they point to, belong to the recognizer, and last until its next call. */
/* Takes a stream's next frame, shown at `time` seconds. Times that prove to be milliseconds are an error. */
l1face_status l1face_recognizer_track(l1face_recognizer* recognizer, const l1face_image* frame, double time,
                                      const l1face_face** faces, size_t* count);
/* Finds every face in a still picture, the largest first. */
l1face_status l1face_recognizer_identify(l1face_recognizer* recognizer, const l1face_image* picture,
                                         const l1face_face** faces, size_t* count);

/* An archive scans files once, and says who is in them from then on, with the gallery as it is by then. Its file is
 * created with the first addition. NULL keeps it in memory, without pictures. */
l1face_status l1face_archive_open(const char* file, const l1face_gallery* gallery, const l1face_naming* naming,
                                  l1face_archive** archive);
void l1face_archive_destroy(l1face_archive* archive);

/* All zeros, or NULL in its place, gives the defaults. Both functions are called on the calling thread. */
typedef struct l1face_add_options {
  int fast;        /* Look at 5 frames a second, and decode roughly. */
  int refresh;     /* Read files again that another detector, precision or version has scanned. */
  int threads;     /* 0: one a core. */
  float min_face;  /* In pixels. */
  double from, to; /* Seconds. */
  double fps;      /* The most frames to look at for each second. */
  int (*progress)(void* context, double share); /* Anything but 0 stops the work. Finished files are kept. */
  /* Hears of each file or folder that was read in part or not at all, which does not make the call fail. */
  void (*problem)(void* context, l1face_status status, const char* file, const char* cause);
  void* context;
  uint64_t reserved[4]; /* Zeros. */
} l1face_add_options;

/* Scans those of the videos, photos and folders' files that the archive lacks. `decoded` counts them. */
l1face_status l1face_archive_add(l1face_archive* archive, const char* const* paths, size_t count,
                                 const l1face_add_options* options, size_t* decoded);
/* Counts the scans by another detector, precision or version, and reads their files again with the settings that they
 * had. */
l1face_status l1face_archive_count_older(l1face_archive* archive, size_t* scans);
l1face_status l1face_archive_refresh(l1face_archive* archive, const l1face_add_options* options, size_t* decoded);

typedef struct l1face_appearance {
  const char* file;
  const char* name;  /* NULL for a stranger. */
  int64_t unknown;   /* A stranger's number. */
  double start, end; /* Seconds. Both are 0 in a photo. */
  float score;       /* The best cosine to the nearest enrolled person. */
  int64_t track;     /* For l1face_archive_picture(). */
  const char* maybe; /* As in l1face_face. */
} l1face_appearance;

/* These pass over `offset` rows, and visit at most `limit`, or with 0 all. A `person` of NULL is everyone. */
typedef void l1face_appearance_visitor(void* context, const l1face_appearance* appearance);
l1face_status l1face_archive_appearances(l1face_archive* archive, const char* person, size_t offset, size_t limit,
                                         l1face_appearance_visitor* visit, void* context);
/* The most seen first, and last those who are not recognisable. */
typedef void l1face_stranger_visitor(void* context, int64_t unknown, double seconds, size_t files, int64_t track);
l1face_status l1face_archive_strangers(l1face_archive* archive, size_t offset, size_t limit,
                                       l1face_stranger_visitor* visit, void* context);
/* Strangers who are probably someone enrolled, or each other. The likeliest first. */
typedef struct l1face_suggestion {
  int64_t unknown, track;             /* The stranger, and their best track. */
  const char* name;                   /* The person, or else NULL, */
  int64_t other_unknown, other_track; /* and then the other stranger. */
  float score;
} l1face_suggestion;
typedef void l1face_suggestion_visitor(void* context, const l1face_suggestion* suggestion);
l1face_status l1face_archive_suggestions(l1face_archive* archive, size_t offset, size_t limit,
                                         l1face_suggestion_visitor* visit, void* context);
/* Says that two strangers are one, who is shown as `into` from now on. Both numbers go on meaning them. */
l1face_status l1face_archive_merge(l1face_archive* archive, int64_t unknown, int64_t into);
/* Where the picture's largest face appears, enrolled or not. The rows' name is "found". */
l1face_status l1face_archive_find(l1face_archive* archive, const l1face_image* picture,
                                  l1face_appearance_visitor* visit, void* context);
/* A track's best face, which lasts until the next call of this. `size` is 0 if none was kept. */
l1face_status l1face_archive_picture(l1face_archive* archive, int64_t track, const void** jpeg, size_t* size);

typedef enum l1face_report {
  L1FACE_REPORT_CSV = 0,
  L1FACE_REPORT_JSON_LINES = 1,
  L1FACE_REPORT_PAGE = 2,
  L1FACE_REPORT_REEL = 3,
  L1FACE_REPORT_EDL = 4
} l1face_report;
l1face_status l1face_archive_write(l1face_archive* archive, l1face_report kind, const char* file, const char* person);

/* Gives a stranger a name, by enrolling their best faces. `flags` is as for l1face_gallery_enroll(). */
l1face_status l1face_archive_enroll(l1face_archive* archive, const char* name, int64_t unknown, unsigned flags,
                                    size_t* added);
/* Say that the appearance of `name` in `file` at the time `at` is wrong, or right. With a negative time, all of them
 * are. Unless `unknown` is 0, it is that stranger's appearance which gets the name. */
l1face_status l1face_archive_reject(l1face_archive* archive, const char* name, const char* file, double at,
                                    size_t* tracks);
l1face_status l1face_archive_confirm(l1face_archive* archive, const char* name, const char* file, double at,
                                     int64_t unknown, size_t* tracks);
/* Erases the tracks that bear `name` at the default threshold, from this index alone. */
l1face_status l1face_archive_forget(l1face_archive* archive, const char* name, size_t* tracks);

typedef enum l1face_event_kind { L1FACE_ARRIVE = 0, L1FACE_LEAVE = 1 } l1face_event_kind;

typedef struct l1face_event {
  l1face_event_kind kind;
  const char* source;     /* It holds no password. */
  const char* name;       /* NULL for a stranger. */
  int64_t unknown;        /* A stranger's label within the source. */
  float score;            /* The best cosine so far. */
  double time;            /* Seconds since the start, or a file's own: when first seen, or else last seen. */
  double stay;            /* For a leave: seconds from first seen to last seen. */
  double clock;           /* `time`, in seconds since 1970. */
  int64_t visit;          /* The same for an arrival and its leave. */
  float box[4];           /* Where their face was seen last: x, y, width and height. */
  const char* replaces;   /* For an arrival that corrects another: its name or "unknown 3", or else NULL. */
  int64_t replaced_visit; /* That one's visit, whose leave came just before. */
  const char* maybe;      /* As in l1face_face. */
  int unclear;            /* Without a name or a maybe: whether the face was too poor to tell. If not, a stranger. */
} l1face_event;

/* Watches cameras' numbers or devices, rtsp:// or http:// addresses, or videos, each on a thread of its own. `warn` may
 * be NULL. It hears, on those threads, of a source that is lost and being tried again. */
typedef void l1face_warning_visitor(void* context, const char* line);
l1face_status l1face_watch_start(const char* const* sources, size_t count, const l1face_gallery* gallery,
                                 const l1face_naming* naming, l1face_warning_visitor* warn, void* context,
                                 l1face_watch** watch);
/* Waits up to `seconds` for an event, or with a negative number until the watch ends. `*event` is NULL if none came,
 * and otherwise lasts until the next call. One thread at a time calls this, and any the next two. */
l1face_status l1face_watch_next(l1face_watch* watch, double seconds, const l1face_event** event);
/* Whether no frame will come any more. Events may still be waiting. */
int l1face_watch_ended(const l1face_watch* watch);
/* Everyone who is present leaves. */
l1face_status l1face_watch_stop(l1face_watch* watch);
void l1face_watch_destroy(l1face_watch* watch);

#ifdef __cplusplus
}
#endif
#endif
