l1face_library(match
  HEADERS l1face/index.h
  SOURCES axis_codes.cpp axis_search.cpp basis.cpp byte_codes.cpp byte_search.cpp codes.cpp fast_search.cpp filter.cpp
    id_set.cpp id_table.cpp index.cpp index_file.cpp paged_buffer.cpp principal_axes.cpp query.cpp ranking.cpp
    sign_code.cpp slice_choice.cpp store.cpp unit_vector.cpp
  PUBLIC l1face::core
  PRIVATE l1face::simd Threads::Threads)
