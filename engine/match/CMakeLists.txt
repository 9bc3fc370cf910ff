l1face_library(match
  SOURCES exact_search.cpp fast_search.cpp index.cpp index_file.cpp paged_buffer.cpp query.cpp sign_code.cpp store.cpp unit_vector.cpp
  PUBLIC l1face::core
  PRIVATE l1face::simd Threads::Threads)
