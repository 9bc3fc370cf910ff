/* Matches vectors in C: 10,000 invented people, and a noisy second view of one of them.
 *
 *   cc match_vectors.c $(pkg-config --cflags --libs l1face-match) -o match_vectors
 */
#include <inttypes.h>
#include <l1face_match.h>
#include <stdio.h>
#include <stdlib.h>

enum { kDim = 128, kPeople = 10000, kWanted = 4242, kBest = 3 };

static float noise(void) { return (float)rand() / (float)RAND_MAX - 0.5F; }

static void check(l1face_status status) {
  if (status == L1FACE_OK) return;
  fprintf(stderr, "match_vectors: %s\n", l1face_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  static float faces[kPeople][kDim];
  static int64_t ids[kPeople];
  for (int person = 0; person < kPeople; ++person) {
    ids[person] = person;
    for (int i = 0; i < kDim; ++i) faces[person][i] = noise();
  }
  l1face_index* index = NULL;
  check(l1face_index_create(kDim, &index));
  check(l1face_index_add(index, ids, faces[0], kPeople));

  float query[kDim];
  for (int i = 0; i < kDim; ++i) query[i] = faces[kWanted][i] + noise();
  float scores[kBest];
  int64_t found[kBest];
  check(l1face_index_search(index, query, 1, kBest, L1FACE_SEARCH_EXACT, scores, found));
  for (int i = 0; i < kBest; ++i) printf("person %" PRId64 ": cosine %.3f\n", found[i], scores[i]);

  l1face_index_destroy(index);
  return EXIT_SUCCESS;
}
