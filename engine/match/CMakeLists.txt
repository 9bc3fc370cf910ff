l1face_library(match
  SOURCES exact_search.cpp index.cpp paged_buffer.cpp store.cpp unit_vector.cpp
  PUBLIC l1face::core
  PRIVATE l1face::simd Threads::Threads)
