# The `dkms` component: the kernel module's sources, in a tree that needs nothing from this one.
# Each file that goes into it has an SPDX line that offers the BSD licence too.
set(LEA_DKMS_DIR /usr/src CACHE STRING "Where DKMS looks for sources")
set(LEA_DKMS_TREE ${LEA_DKMS_DIR}/lea-${PROJECT_VERSION})
set(LEA_DKMS_TREE ${LEA_DKMS_TREE} PARENT_SCOPE)

# lea_install_for_dkms(FROM TO FILE...): FROM is in the project, and TO in the installed tree.
function(lea_install_for_dkms from to)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${from}/)
  install(FILES ${ARGN} DESTINATION ${LEA_DKMS_TREE}/${to} COMPONENT dkms EXCLUDE_FROM_ALL)
endfunction()

lea_install_for_dkms(. "" LICENSE LICENSE.BSD-2-Clause)
lea_install_for_dkms(integrations/linux "" Kbuild algorithms.c algorithms.h module.c residue.c
                     simd.c simd.h)
configure_file(version.h.in version.h)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/version.h DESTINATION ${LEA_DKMS_TREE} COMPONENT dkms
        EXCLUDE_FROM_ALL)
lea_install_for_dkms(integrations/linux/compat compat stdbool.h stddef.h stdint.h string.h)
lea_install_for_dkms(core/cipher core/cipher backends.c backends.h bytes.h kernels.h key.c key.h
                     known_answers.c known_answers.h portable.c residue.h rotate.h)
lea_install_for_dkms(core/cpu core/cpu cpu.h cpu_arm.h cpu_x86.h)
lea_install_for_dkms(core/modes core/modes buffers.h counter.h xts_stealing.c xts_stealing.h)
lea_install_for_dkms(asm/x86_64 asm/x86_64 abi.inc avx2.asm avx512.asm avx512_half.asm cbc.inc
                     cbc_lanes.inc ctr.inc ecb.inc kernels.inc key.inc linux.inc passes.inc
                     rounds.inc scalar.asm sse2.asm sysv.inc vector.inc wide.inc xts.inc
                     xts_sectors.inc)
lea_install_for_dkms(asm/aarch64 asm/aarch64 abi.inc elf.inc vector.inc)
lea_install_for_dkms(asm/neon asm/neon cbc.inc cbc_lanes.inc ctr.inc ecb.inc kernels.S key.inc
                     passes.inc rounds.inc scalar.S xts.inc)
