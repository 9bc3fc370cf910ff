/* l1face for C: pixels in, tracked and named faces out. Link with `pkg-config l1face`, which holds the index too.
 *
 *   l1face_models_load(NULL, NULL, L1FACE_ALLOW_DOWNLOAD, &models);
 *   l1face_gallery_open("people.db", models, &gallery);
 *   l1face_recognizer_create(gallery, &recognizer);
 *   l1face_recognizer_track(recognizer, &frame, seconds, &faces, &count);
 *
 * Threads: any thread may use models and galleries at any time. One thread at a time uses a recognizer. Handles may be
 * destroyed in any order, since each keeps what it needs alive. Names are UTF-8.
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

typedef enum l1face_pixel_format {
  L1FACE_BGR = 0,
  L1FACE_RGB = 1,
  L1FACE_RGBA = 2,
  L1FACE_GREY = 3,
  L1FACE_NV12 = 4,
  L1FACE_I420 = 5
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
  const float* embedding; /* From identifying: l1face_models_dim() values. */
  const float* landmarks; /* From identifying: x and y of the right eye, left eye, nose, and right and left mouth. */
  float confidence;       /* From identifying: the detector's. */
  uint64_t reserved[4];   /* Zeros: room for later fields, so that this size never changes. */
} l1face_face;

enum { L1FACE_ALLOW_DOWNLOAD = 1, L1FACE_FORCE_FP32 = 2, L1FACE_FORCE_INT8 = 4 };

/* `pack` is "sface", "dlib" or a pack file, and `folder` holds its files. NULL takes $L1FACE_PACK and $L1FACE_MODELS,
 * or else "sface" and the user's cache. `flags` is 0 or a sum of the values above. */
l1face_status l1face_models_load(const char* pack, const char* folder, unsigned flags, l1face_models** models);
size_t l1face_models_dim(const l1face_models* models);
void l1face_models_destroy(l1face_models* models);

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
/* From `count` embeddings that these models made. */
l1face_status l1face_gallery_add(l1face_gallery* gallery, const char* name, const float* vectors, size_t count,
                                 size_t* added);
l1face_status l1face_gallery_rename(l1face_gallery* gallery, const char* name, const char* new_name);
l1face_status l1face_gallery_merge(l1face_gallery* gallery, const char* name, const char* into);
/* If the file cannot be written afresh afterwards, this fails with the person already gone. */
l1face_status l1face_gallery_forget(l1face_gallery* gallery, const char* name);
/* Shows recognizers what other programs have changed in the file. */
l1face_status l1face_gallery_refresh(l1face_gallery* gallery);

/* Calls `visit` for everyone, by name. The name lasts for that call. */
typedef void l1face_person_visitor(void* context, const char* name, size_t templates);
l1face_status l1face_gallery_list(const l1face_gallery* gallery, l1face_person_visitor* visit, void* context);

typedef enum l1face_option {
  L1FACE_OPTION_FALSE_ALARM = 0, /* The share of strangers who may get a name: 0.01 at first. */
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
/* Takes a stream's next frame, shown at `time` seconds. */
l1face_status l1face_recognizer_track(l1face_recognizer* recognizer, const l1face_image* frame, double time,
                                      const l1face_face** faces, size_t* count);
/* Finds every face in a still picture, the largest first. */
l1face_status l1face_recognizer_identify(l1face_recognizer* recognizer, const l1face_image* picture,
                                         const l1face_face** faces, size_t* count);

#ifdef __cplusplus
}
#endif
#endif
