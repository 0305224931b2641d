/* A flat image at 1 MiB that starts with the boot sector. */
ENTRY(boot)
SECTIONS
{
    . = 0x100000;
    .text : { KEEP(*(.boot)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.* .got .got.*) }
    .bss : { bss_begin = .; *(.bss .bss.* COMMON) bss_end = .; }
    ASSERT(. <= 0x1ff000, "the image runs into its argument, in the last mapped page")
    bochs_argument = 0x1ff000;
    /DISCARD/ : { *(.note.* .eh_frame .comment) }
}
