# The programs of test_load.py and test_limits.py.
find_package(Threads REQUIRED)

add_library(load_harness STATIC harness.c)
target_include_directories(load_harness PUBLIC ../programs ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(load_harness PUBLIC OpenSSL::Crypto Threads::Threads)

foreach(program allocations gcm_limits huge_update random_ivs reloads threads)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE load_harness)
endforeach()
target_include_directories(gcm_limits PRIVATE ${PROJECT_SOURCE_DIR}/provider)
set_target_properties(random_ivs PROPERTIES ENABLE_EXPORTS ON)
