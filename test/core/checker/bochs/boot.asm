; From the BIOS to C in long mode, with no operating system. Bochs puts the whole image at 1 MiB and
; boots from a copy of its first sector. Low memory holds the processor's tables, and one page table
; maps the first 2 MiB to themselves.

section .note.GNU-stack noalloc noexec nowrite progbits

extern bare_main, on_exception, bss_begin, bss_end
global boot, exception_entries, page_table

TOP_TABLES equ 0x1000                   ; three levels, of one entry each
page_table equ 0x4000
TASK_STATE equ 0x5000
EXCEPTION_STACK equ 0x7000
MAIN_STACK equ 0x90000
PRESENT_WRITABLE equ 3
CODE_SELECTOR equ 8
TASK_SELECTOR equ 16

%define BOOTED(label) (0x7c00 + label - boot)

section .boot progbits alloc exec nowrite
bits 16
boot:
    cli
    cld
    xor eax, eax
    mov ds, ax
    mov es, ax
    mov ss, ax
    mov di, TOP_TABLES
    mov cx, (TASK_STATE + 0x1000 - TOP_TABLES) / 4
    rep stosd
    mov word [TOP_TABLES], TOP_TABLES + 0x1000 + PRESENT_WRITABLE
    mov word [TOP_TABLES + 0x1000], TOP_TABLES + 0x2000 + PRESENT_WRITABLE
    mov word [TOP_TABLES + 0x2000], page_table + PRESENT_WRITABLE
    mov word [TASK_STATE + 36], EXCEPTION_STACK ; interrupt stack 1
    mov di, page_table
    mov al, PRESENT_WRITABLE
.map:
    mov [di], eax
    add eax, 0x1000
    add di, 8
    cmp di, page_table + 0x1000
    jb .map

    mov al, 2                           ; address line 20
    out 0x92, al
    mov eax, TOP_TABLES
    mov cr3, eax
    mov eax, 0x40620                    ; OSXSAVE, OSXMMEXCPT, OSFXSR, PAE
    mov cr4, eax
    mov ecx, 0xc0000080                 ; EFER
    rdmsr
    or ah, 1                            ; long mode
    wrmsr
    lgdt [BOOTED(.descriptors_pointer)]
    mov eax, 0x80000033                 ; paging, protection, and a native FPU
    mov cr0, eax
    jmp CODE_SELECTOR:BOOTED(.long_mode)
bits 64
.long_mode:
    mov eax, start
    jmp rax

.descriptors:
    dq 0
    dq 0x00209a0000000000               ; 64-bit code
    dq 0x0000890000000067 | TASK_STATE << 16, 0
.descriptors_pointer:
    dw $ - .descriptors - 1
    dd BOOTED(.descriptors)
    times 510 - ($ - boot) db 0
    dw 0xaa55

section .text
start:
    mov esp, MAIN_STACK
    mov ax, TASK_SELECTOR
    ltr ax
    mov eax, 0xe7                       ; XCR0: x87, SSE, AVX, and AVX-512's three parts
    xor ecx, ecx
    xor edx, edx
    xsetbv
    mov edi, bss_begin
    mov ecx, bss_end
    sub ecx, edi
    xor eax, eax
    rep stosb
    call bare_main

; 32 entries, 16 bytes apart, that call on_exception(number, faulting address).
align 16
exception_entries:
    %assign number 0
    %rep 32
        mov edi, number
        jmp exception
        align 16
        %assign number number + 1
    %endrep
exception:
    cld
    mov rsi, cr2
    and rsp, -16
    call on_exception
