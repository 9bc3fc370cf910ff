l1face_library(core
  HEADERS l1face/atomic_file.h l1face/descriptor.h l1face/error.h l1face/geometry.h l1face/image.h l1face/masks.h
    l1face/precision.h
  SOURCES addresses.cpp error.cpp files.cpp forks.cpp geometry.cpp image.cpp platform.cpp
  PRIVATE Threads::Threads)
set_source_files_properties(platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # windows.h defines common words.

# What the matching library does without.
if(L1FACE_WITH_FRAMES)
  l1face_library(system HEADERS l1face/scratch_folder.h
    SOURCES scratch_folder.cpp sha256.cpp shared_parts.cpp system.cpp workers.cpp
    PUBLIC l1face::core PRIVATE OpenSSL::Crypto Threads::Threads)
endif()
