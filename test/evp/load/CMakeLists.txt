# The programs of test_load.py and test_limits.py.
find_package(Threads REQUIRED)

add_library(load_harness STATIC harness.c)
target_include_directories(load_harness PUBLIC ../../support/programs ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(load_harness PUBLIC OpenSSL::Crypto Threads::Threads)

foreach(program allocations gcm_limits huge_update random_ivs rare_calls reloads threads)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE load_harness)
endforeach()
target_include_directories(gcm_limits PRIVATE ${PROJECT_SOURCE_DIR}/provider)
set_target_properties(random_ivs PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(rare_calls PRIVATE lea_core ${CMAKE_DL_LIBS})

set(provider ${PROJECT_SOURCE_DIR}/provider)
set(host_sources command_line.c config_file.c default_provider.c libcrypto.c os_linux.c os_posix.c)
list(TRANSFORM host_sources PREPEND ${provider}/host/)
add_executable(host_faults host_faults.c ${host_sources})
target_include_directories(host_faults PRIVATE ${provider})
target_link_libraries(host_faults PRIVATE load_harness lea_core ${CMAKE_DL_LIBS})
target_link_options(host_faults PRIVATE LINKER:--wrap=getauxval,--wrap=open,--wrap=dlopen)
