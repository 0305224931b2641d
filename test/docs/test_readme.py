"""The commands and the C example in the README and the manual work as they are written."""

import re
import shlex
import shutil
import subprocess
import textwrap

import pytest

from support.manual import FILE, code_blocks, run_commands
from support.target import MACHINE, ROOT
from support.tools import need

README = ROOT / "README.md"
KOREAN = ROOT / "README.ko.md"
# What the README's commands write. A checkout that has its own must keep them as they are.
OUTPUTS = {
    "build",
    "root",
    "env",
    "file",
    "backup.key",
    "file.lea",
    "file.copy",
    "file.enc",
    "file.dec",
    "file.out",
    "file.xts",
    "example.c",
    "example",
    "sealed",
}


@pytest.mark.parametrize("build", ["reused", pytest.param("new", marks=pytest.mark.slow)])
def test_readme(target, oracle, tmp_path, build):
    need("cc")
    excerpt, example = code_blocks(README, "c")
    assert textwrap.indent(excerpt, "    ") in example
    (tmp_path / "example.c").write_text(example)
    for entry in ROOT.iterdir():
        if entry.name not in OUTPUTS:
            (tmp_path / entry.name).symlink_to(entry)
    newcomer = target.with_env(OPENSSL_MODULES=None, OPENSSL_CONF=None)
    # The variable only moves OpenSSL's own folder under the root, so a module put elsewhere fails.
    modules = newcomer.openssl("info", "-modulesdir", text=True).stdout.strip()
    staged = newcomer.with_env(
        OPENSSL_MODULES=f"{tmp_path}/root{modules}", CMAKE_BUILD_PARALLEL_LEVEL=2
    )
    if build == "reused":
        (tmp_path / "build").symlink_to(target.build_dir)

    run_commands(README, staged, tmp_path)

    assert len(list(tmp_path.glob("root/**/man7/*[Ll][Ee][Aa].7*"))) == 2
    assert len(list(tmp_path.glob("root/**/bin/lea-file"))) == 1
    pairs = ("file.lea", "file.copy"), ("file.xts", "file.dec"), ("file.enc", "file.out")
    for encrypted, decrypted in pairs:
        assert FILE[:16] not in (tmp_path / encrypted).read_bytes()
        assert (tmp_path / decrypted).read_bytes() == FILE
    sealed = (tmp_path / "sealed").read_bytes()
    key = bytes([1, 2, 3]).ljust(32, b"\0")
    assert sealed[12:] == oracle.encrypt("GCM", key, sealed[:12], b"Hello, LEA\0")


def test_the_korean_readme_keeps_in_step():
    """Its commands are the first ones that test_readme runs, and it has each limit."""

    def commands(page):
        return [re.sub(" +#.*", "", block) for block in code_blocks(page, "sh")]

    def limits(page, heading):
        items = page.read_text().split(f"## {heading}\n")[1].split("\n\n")[0].split("\n- ")
        return [sorted(re.findall("`.*?`", item)) for item in items]

    assert commands(KOREAN) == commands(README)[:7]
    assert code_blocks(KOREAN, "c") == code_blocks(README, "c")[:1]
    assert limits(KOREAN, "제한 사항") == limits(README, "Limits")
    assert re.search(r"`LEA-\{.*?`", README.read_text())[0] in KOREAN.read_text()


@pytest.mark.parametrize("korean", sorted(ROOT.glob("docs/*.ko.md")), ids=lambda page: page.name)
def test_a_translation_keeps_in_step(korean):
    """It has the original's code blocks and headings, and the same code in each table cell."""

    def outline(page):
        text = page.read_text()
        rows = [line.split("|") for line in text.splitlines() if line.startswith("|")]
        return (
            re.findall(r"(?ms)^```.*?^```", text),
            re.findall(r"(?m)^#+ ", text),
            [[sorted(re.findall("`.*?`", cell)) for cell in row] for row in rows],
        )

    assert outline(korean) == outline(korean.with_name(korean.name.replace(".ko", "")))


@pytest.mark.parametrize("page", [README, KOREAN], ids=lambda page: page.name)
def test_the_readme_has_the_measured_speeds(page):
    measured = (ROOT / "docs" / "performance.md").read_text()
    for mode, chacha in (("CTR", "ChaCha20"), ("GCM", "ChaCha20-Poly1305")):
        lea = f"LEA-128-{mode}"
        labels = [f"{lea}, this provider", f"{lea}, Crypto++", chacha]
        labels += [f"ARIA-128-{mode}", f"AES-128-{mode}"]
        speeds = [re.search(rf"\| {re.escape(each)} +\| +(\S+)", measured)[1] for each in labels]
        row = re.search(rf"(?m)^\| {mode}, .*? \|(.*)", page.read_text())[1]
        assert re.findall(r"[\d,]+", row) == speeds


def test_the_readme_names_every_mode(target):
    listing = target.openssl("list", "-cipher-algorithms", "-provider", "lea", text=True).stdout
    named = re.search(r"`LEA-\{128,192,256\}-\{(.*?)\}`", README.read_text())[1].split(",")
    assert set(named) == set(re.findall(r"(?m)^  (?:\{.*? )?LEA-128-([\w-]+).* @ lea", listing))


def test_contributing_names_files_that_exist():
    paths = re.findall(r"`([\w.]+/[\w./-]*)", (ROOT / "CONTRIBUTING.md").read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_manual_of_the_openssl_command(each_openssl, tmp_path):
    run_commands(ROOT / "docs" / "openssl-command.md", each_openssl, tmp_path)
    assert len((tmp_path / "file.enc").read_bytes()) == 16 + len(FILE)


def test_manual_of_lea_file(target, tmp_path):
    run_commands(ROOT / "docs" / "lea-file.md", target, tmp_path)
    assert (tmp_path / "file.copy").read_bytes() == FILE
    assert (tmp_path / "restored" / "file").read_bytes() == FILE
    assert (tmp_path / "file.lea").read_bytes().startswith(b"LEAFILE\x01\x01\x11")


def test_manual_of_the_approved_module(target, tmp_path):
    (tmp_path / "build").mkdir()
    for name in ("lea-approved.so", "lea-cavp", "lea-seal"):
        shutil.copy(target.build_dir / name, tmp_path / "build")
    _, *blocks = code_blocks(ROOT / "docs" / "kcmvp.md", "sh")  # the first is the README's build
    newcomer = target.with_env(OPENSSL_MODULES=None)
    assert "agree" in newcomer.run("sh", "-ec", "\n".join(blocks), cwd=tmp_path, text=True).stdout
    assert "CT = 9FC84E3528C6C6185532C7A704648BFD" in (tmp_path / "LEA128(ECB)KAT.rsp").read_text()


@pytest.mark.parametrize("page", ["provider-lea.md", "troubleshooting.md"])
def test_commands_that_show_the_provider(target, page, tmp_path):
    run_commands(ROOT / "docs" / page, target, tmp_path)


def test_config_file_of_the_man_page(each_openssl, tmp_path):
    (config,) = code_blocks(ROOT / "docs" / "provider-lea.md", "ini")
    (tmp_path / "openssl.cnf").write_text(config)
    configured = each_openssl.with_env(OPENSSL_CONF=tmp_path / "openssl.cnf")
    listing = configured.openssl("list", "-cipher-algorithms", text=True).stdout
    assert "LEA-128-CTR @ lea" in listing
    assert "@ default" in listing


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/.*?)\)", README.read_text().split("## Documentation\n")[1])
    assert {ROOT / path for path in listed} == set(ROOT.glob("docs/*.md"))


def test_quickstart(target, tmp_path):
    build_dir = tmp_path / "a new build"
    newcomer = target.with_env(LEA_BUILD_DIR=build_dir, OPENSSL_MODULES=None, OPENSSL_CONF=None)
    output = newcomer.run(ROOT / "quickstart", cwd=tmp_path, text=True).stdout

    assert output.count("The decrypted file matches the original.") == 2
    assert "lea-file decrypt" in output
    assert re.search(r"^LEA-128-CTR +[\d.]+k$", output, re.MULTILINE | re.IGNORECASE)
    assert "OPENSSL_MODULES" not in output, "it would hide legacy.so from other programs"
    install, use = map(shlex.split, re.findall(r"(?m)^    (\S.*)", output)[-2:])
    assert install == ["sudo", "cmake", "--install", str(build_dir)]
    assert "LEA-128-CTR @ lea" in newcomer.run(*use, text=True).stdout


@pytest.mark.parametrize(
    ("manager", "opening", "headers"),
    [("zypper", "by Debian's names:", "libssl-dev"), ("dnf", "dnf install", "openssl-devel")],
)
def test_a_system_without_apt_is_told_what_to_install(tmp_path, manager, opening, headers):
    (tmp_path / manager).symlink_to(need("false"))
    for tool in ("bash", "awk", "dirname", "getconf", "realpath", "uname", "openssl"):
        (tmp_path / tool).symlink_to(need(tool))
    options = {"env": {"PATH": tmp_path, "HOME": tmp_path}, "capture_output": True, "text": True}
    result = subprocess.run(ROOT / "quickstart", check=False, **options)

    assert result.returncode == 1
    listed = re.search(f"{opening} (.*)", result.stderr)[1].split()
    assert {"gcc", "cmake", headers} <= set(listed)
    assert ("nasm" in listed) == (MACHINE == "x86_64")
    assert "openssl" not in listed
