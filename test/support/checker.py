"""The kernel checker of test/checker: its reports, its planted faults, and Bochs to run it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.target import ROOT, TIMEOUT_SECONDS, Target
from support.tools import need


@dataclass(frozen=True)
class Report:
    """What a run printed. A row is "name/the features that it needs, in hex"."""

    text: str

    @property
    def verdict(self) -> str:
        return self.text.rstrip().rpartition("\n")[2]

    @property
    def chosen_rows(self) -> list[str]:
        """The back end and the GHASH that probing chose."""
        return self.text.partition("chosen ")[2].split()[:2]

    def cases(self, row: str) -> dict[str, int]:
        """How many cases each kernel of the row passed."""
        found = re.findall(rf"^ok {row} (\w+): (\d+) cases$", self.text, re.M)
        return {kernel: int(count) for kernel, count in found}

    def blames(self, fault: str, machine: str = "x86_64") -> bool:
        """Whether it names the kernel, a case, and the right cause for a planted fault."""
        case = r"FAILED faulty/1 ctr32, \d+ blocks, \d+-byte key, .*"
        x86_faults = FAULTS | WIN64_FAULTS | AVX_FAULTS | AVX512_FAULTS
        causes = x86_faults if machine == "x86_64" else ARM_FAULTS
        return re.match(case + causes[fault], self.verdict) is not None


def kernels_of(struct: str) -> set[str]:
    """The entry points in a table's row, read from the header."""
    header = (ROOT / "core/cipher/kernels.h").read_text()
    members = header.partition(f"struct {struct} {{")[2].partition("};")[0]
    return set(re.findall(r"_kernel \*(\w+);", members))


# The kernels of test/core/checker/x86_64/faults.asm, and how the checker's complaint ends.
FAULTS = {
    "wrong_output": ": wrong output",
    "wrong_state": ": wrong state, at byte 15",
    "wrong_in_place": "in place, .*: wrong output",
    "carries_out_of_counter": "4-byte carry .*: wrong state, at byte 11",
    "changes_key": ": changed the key",
    "reads_past_input": ": touched the page after the input",
    "reads_before_input": ": touched the page before the input",
    "reads_past_state": ": touched the page after the state",
    "reads_before_key": ": touched the page before the key",
    "writes_past_output": ": touched the page after the output",
    "needs_alignment": "unaligned: crashed",
    "clobbers_register": ": did not preserve r13",
    "moves_stack": ": did not preserve rsp",
    "damages_stack": ": wrote past the stack",
    "overflows_stack": ": (wrote|touched the page) before the stack",
    "sets_direction": ": left the direction flag set",
    "reads_unset_register": ": wrong output",
    "secret_in_register": ": left a secret in r10",
    "secret_in_vector": ": left data in vector register 5",
    "secret_on_stack": ": left a secret on the stack",
}
WIN64_FAULTS = {
    "clobbers_rsi": ": did not preserve rsi",
    "clobbers_rdi": ": did not preserve rdi",
    "clears_xmm6": ": did not preserve xmm6",
    "clobbers_xmm15": ": did not preserve xmm15",
}
AVX_FAULTS = {"no_vzeroupper": ": returned without vzeroupper"}
AVX512_FAULTS = {
    "mask_too_wide": ": touched the page after the input",
    "secret_in_zmm31": ": left data in vector register 31",
    "secret_in_mask": ": left a secret in k5",
}

# Those of test/core/checker/arm/faults.S.
ARM_FAULTS = {
    "wrong_output": FAULTS["wrong_output"],
    "reads_past_input": FAULTS["reads_past_input"],
    "writes_past_output": FAULTS["writes_past_output"],
    "reads_unset_register": FAULTS["reads_unset_register"],
    "clobbers_first_register": ": did not preserve (x19|r4)",
    "clobbers_last_register": ": did not preserve (x29|r11)",
    "clobbers_d8": ": did not preserve d8",
    "clobbers_d15": ": did not preserve d15",
    "moves_stack": ": did not preserve sp",
    "damages_stack": FAULTS["damages_stack"],
    "changes_rounding": ": did not preserve the floating-point controls",
    "secret_in_register": ": left a secret in (x17|r12)",
    "secret_in_vector": ": left data in vector register 15, from byte 8",
    "secret_on_stack": FAULTS["secret_on_stack"],
}

# The addresses are those of test/core/checker/bochs/image.ld. The image goes in pieces because
# Bochs keeps memory in scattered blocks, and misplaces whatever part of a file is past the first.
BOCHSRC = """\
megs: 32
cpu: model={model}, reset_on_triple_fault=0
optramimage1: file=piece0, address=0x100000
optramimage2: file=piece1, address=0x120000
optramimage3: file=piece2, address=0x140000
optramimage4: file=argument, address=0x1ff000
floppya: 1_44=floppy, status=inserted
boot: floppy
port_e9_hack: enabled=1
display_library: term
sound: driver=dummy
speaker: enabled=0
log: log
panic: action=fatal
"""
PIECES = 3
PIECE_BYTES = 0x20000
SECTOR_BYTES = 512
FLOPPY_BYTES = 2880 * SECTOR_BYTES


def run_in_bochs(target: Target, program: str, argument: str, model: str, folder: Path) -> Report:
    """Boots a checker's image on that model of processor. Bochs's files go in `folder`."""
    image = target.program(f"{program}.img").read_bytes()
    assert len(image) <= PIECES * PIECE_BYTES, "the image has outgrown its pieces"
    for number in range(PIECES):
        piece = image[number * PIECE_BYTES :][:PIECE_BYTES]
        (folder / f"piece{number}").write_bytes(piece.ljust(PIECE_BYTES, b"\0"))
    (folder / "floppy").write_bytes(image[:SECTOR_BYTES].ljust(FLOPPY_BYTES, b"\0"))
    (folder / "argument").write_bytes(argument.encode() + b"\0")
    (folder / "bochsrc").write_text(BOCHSRC.format(model=model))
    (folder / "commands").write_text("continue\nquit\n")  # Debian's build starts in its debugger
    result = subprocess.run(
        [need("bochs-bin"), "-q", "-f", "bochsrc", "-rc", "commands"],
        cwd=folder,
        env=target.with_env(TERM="xterm").env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,  # even a shutdown on request exits with 1
    )
    output = result.stdout.decode(errors="replace")
    found = re.search(r"^BOOTED\n(.*?^(PASSED|FAILED)[^\n]*)", output, re.M | re.S)
    assert found, f"no verdict, see {folder / 'log'}:\n{output}\n{result.stderr!r}"
    return Report(found[1])
