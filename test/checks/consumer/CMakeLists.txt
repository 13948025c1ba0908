cmake_minimum_required(VERSION 3.19)
project(consumer CXX)

foreach(version IN LISTS VERSIONS)
  find_package(clops ${version} QUIET)
  message(STATUS "clops ${version}: ${clops_FOUND}")
endforeach()

find_package(clops REQUIRED)
add_executable(app clhpp_first.cpp clops_first.cpp)
target_link_libraries(app PRIVATE clops::clops)
