l1face_library(core SOURCES addresses.cpp error.cpp files.cpp geometry.cpp image.cpp)

# What the matching library does without.
if(L1FACE_WITH_ENGINE)
  l1face_library(system SOURCES sha256.cpp shared_parts.cpp system.cpp workers.cpp
    PUBLIC l1face::core PRIVATE OpenSSL::Crypto Threads::Threads)
endif()
