l1face_library(match
  HEADERS l1face/index.h
  SOURCES axis_codes.cpp axis_search.cpp basis.cpp byte_search.cpp fast_search.cpp index.cpp index_file.cpp paged_buffer.cpp
    principal_axes.cpp query.cpp sign_code.cpp slice_choice.cpp store.cpp unit_vector.cpp
  PUBLIC l1face::core
  PRIVATE l1face::simd Threads::Threads)
