# Defines l1face::match, l1face::tracking and l1face::c_match and, as far as they were installed, l1face::frames,
# l1face::c_frames, l1face::l1face and l1face::c. Each may be asked for as a component.
# None needs another package to be found.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/l1faceTargets.cmake)

foreach(component ${l1face_FIND_COMPONENTS})
  if(TARGET l1face::${component})
    set(l1face_${component}_FOUND TRUE)
  elseif(l1face_FIND_REQUIRED_${component})
    set(l1face_FOUND FALSE)
    set(l1face_NOT_FOUND_MESSAGE "this installation has no l1face::${component}")
  endif()
endforeach()
