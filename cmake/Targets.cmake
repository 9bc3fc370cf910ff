# Settings that all of our own code is compiled with.
function(l1face_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno>
    $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${L1FACE_WERROR}>>:-Werror>)
endfunction()

# l1face_library(name SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) defines l1face::name.
# Headers under include/l1face are the public interface. The others are included by their path from the root.
function(l1face_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(l1face_${name} STATIC ${arg_SOURCES})
  add_library(l1face::${name} ALIAS l1face_${name})
  l1face_configure(l1face_${name})
  target_compile_features(l1face_${name} PUBLIC cxx_std_20)
  target_link_libraries(l1face_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(l1face_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
endfunction()
