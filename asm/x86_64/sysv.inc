; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The System V calling convention, which elf.inc, linux.inc and macho.inc share.

%define FOURTH_ARGUMENT rcx

%macro ENTER_FRAME 1                    ; arguments, which are already where they belong
    push rbp
.pushed:
    mov rbp, rsp
.framed:
%endmacro

%macro LEAVE_FRAME 0
    leave
.left:
%endmacro
