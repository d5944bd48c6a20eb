# cmake -S examples/c -B clamp-build -Dlutsmith_DIR="$(lutsmith cmake-dir)"
cmake_minimum_required(VERSION 3.20)
project(clamp LANGUAGES C)

find_package(lutsmith CONFIG REQUIRED)
add_executable(clamp clamp.c)
target_link_libraries(clamp PRIVATE lutsmith::lutsmith)
