l1face_test(core SOURCES core_test.cpp)
if(L1FACE_WITH_ENGINE)
  l1face_test(workers SOURCES workers_test.cpp LIBRARIES l1face::system)
endif()
