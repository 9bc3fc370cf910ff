/* The in-memory face index, for C: vectors in, the best ids out, by cosine. Link with `pkg-config l1face-match`.
 *
 *   l1face_index* index = NULL;
 *   if (l1face_index_create(128, &index) != L1FACE_OK) puts(l1face_last_error());
 *
 * Threads: any thread may call any function on an index at any time, except to destroy it. Each thread has its own
 * last error. A search takes about 256 KiB of stack.
 */
#ifndef L1FACE_MATCH_H
#define L1FACE_MATCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* After a failure nothing has changed, and a handle that was to be made is NULL. */
typedef enum l1face_status {
  L1FACE_OK = 0,
  L1FACE_INVALID_ARGUMENT = 1,   /* A value that can never work, such as a null pointer. */
  L1FACE_DIMENSION_MISMATCH = 2, /* A vector has the wrong number of values. */
  L1FACE_NOT_FOUND = 3,          /* A file or a model does not exist. */
  L1FACE_IO = 4,                 /* The system refused a read or a write. */
  L1FACE_BAD_FORMAT = 5,         /* A file is empty, cut short, damaged or of another kind. */
  L1FACE_UNSUPPORTED = 6,        /* The input needs something that this build or CPU lacks. */
  L1FACE_WRONG_MODEL = 7,        /* Stored templates were made by another embedder. */
  L1FACE_NETWORK = 8,            /* A download failed. */
  L1FACE_LIMIT_EXCEEDED = 9,     /* The input is larger than a documented limit. */
  L1FACE_CANCELLED = 10,         /* The caller asked to stop. */
  L1FACE_NO_USABLE_FACE = 11,    /* A picture has no face that is fit to enrol. */
  L1FACE_UNKNOWN_PERSON = 12,    /* Nobody of that name is enrolled. */
  L1FACE_OUT_OF_MEMORY = 100,
  L1FACE_INTERNAL = 101
} l1face_status;

/* Such as "0.1.0". */
const char* l1face_version(void);
/* What failed last on this thread, where, and what to do. It lasts until the thread's next failure. */
const char* l1face_last_error(void);
/* Its two parts: the file that it is about, or "" if none, and the rest. */
const char* l1face_last_error_file(void);
const char* l1face_last_error_cause(void);
/* A few words for any status. */
const char* l1face_status_text(l1face_status status);

typedef struct l1face_index l1face_index;

typedef enum l1face_search_mode {
  L1FACE_SEARCH_EXACT = 0, /* What a brute force finds. */
  L1FACE_SEARCH_FAST = 1   /* Scores are exact, but a weak match may be missed. */
} l1face_search_mode;

/* Fills the places of a result that the index has too few ids for. */
#define L1FACE_NO_ID INT64_C(-1)

/* `dim` is from 32 to 2,048. */
l1face_status l1face_index_create(size_t dim, l1face_index** index);
l1face_status l1face_index_load(const char* file, l1face_index** index);
/* Replaces `file` whole or not at all. */
l1face_status l1face_index_save(const l1face_index* index, const char* file);
/* The same two in memory. It counts in `size` the bytes that it needs, and writes them only if `capacity` is enough. */
l1face_status l1face_index_to_bytes(const l1face_index* index, size_t capacity, void* bytes, size_t* size);
l1face_status l1face_index_from_bytes(const void* bytes, size_t size, l1face_index** index);
/* These three take NULL too. */
void l1face_index_destroy(l1face_index* index);
size_t l1face_index_dim(const l1face_index* index);
size_t l1face_index_size(const l1face_index* index);

/* Adds `count` rows, each with an id. An id is a person and may repeat. */
l1face_status l1face_index_add(l1face_index* index, const int64_t* ids, const float* vectors, size_t count);
/* Removes all templates of `count` ids. `removed` may be NULL. */
l1face_status l1face_index_remove(l1face_index* index, const int64_t* ids, size_t count, size_t* removed);
/* Makes `count` rows an id's only templates, in one step. `removed` counts those that it had, and may be NULL. */
l1face_status l1face_index_replace(l1face_index* index, int64_t id, const float* vectors, size_t count,
                                   size_t* removed);
/* Counts in `found` the distinct ids, and writes the lowest `capacity` of them. */
l1face_status l1face_index_ids(const l1face_index* index, size_t capacity, int64_t* ids, size_t* found);
/* Counts in `found` an id's templates, and writes up to `capacity` of them as unit rows. */
l1face_status l1face_index_vectors(const l1face_index* index, int64_t id, size_t capacity, float* vectors,
                                   size_t* found);
/* Writes the best `k` distinct ids for each of `count` queries, best first. Both outputs hold count * k values. */
l1face_status l1face_index_search(const l1face_index* index, const float* queries, size_t count, size_t k,
                                  l1face_search_mode mode, float* scores, int64_t* ids);
/* The same, where only the `among_count` ids in `among` count. */
l1face_status l1face_index_search_among(const l1face_index* index, const float* queries, size_t count, size_t k,
                                        l1face_search_mode mode, const int64_t* among, size_t among_count,
                                        float* scores, int64_t* ids);
/* Counts in `found` the ids that score at least `min_score`, and writes the best `capacity` of them. */
l1face_status l1face_index_search_above(const l1face_index* index, const float* query, float min_score, size_t capacity,
                                        float* scores, int64_t* ids, size_t* found);

#ifdef __cplusplus
}
#endif
#endif
