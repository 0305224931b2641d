"""The man pages render in full, and the manual's facts are those of the code."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from support.backends import chosen_backend
from support.modes import TABLE
from support.refusals import REFUSALS
from support.target import ROOT, Installation
from support.tools import missing, need

DOCS = ROOT / "docs"
C_COMMENT_OR_CHARACTER = r"/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])'"
CMAKE_COMMENT = r"#\[\[.*?\]\]|#[^\n]*"
MAN_PAGES = [
    f"{title[1]}.{title[2]}"
    for page in sorted(DOCS.glob("*.md"))
    if (title := re.match(r"# (\S+)\((\d)\)\n", page.read_text()))
]


def section(page, heading):
    """The text under a heading, up to the next heading."""
    return re.split(r"^#+ ", (DOCS / page).read_text().split(f"# {heading}\n")[1], flags=re.M)[0]


def rows(page, heading):
    """The cells of the tables under a heading, without the tables' own headings."""
    lines = re.findall(r"^\| (.*) \|\n(?!\|-)", section(page, heading), re.M)
    assert lines
    return [line.split(" | ") for line in lines]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def c_source(*paths):
    """With adjacent string literals joined."""
    return re.sub(r'"\s+"', "", "".join(path.read_text() for path in paths))


def string_literals(paths, ignored):
    """The files' string literals, with adjacent ones joined, and none from inside `ignored`."""
    literal = r'"(?:\\.|[^"\\])*"'
    tokens = re.compile(rf"{ignored}|((?:{literal}\s*)+)", re.S)
    runs = [run for path in paths for run in tokens.findall(path.read_text())]
    return "\n".join("".join(part[1:-1] for part in re.findall(literal, run)) for run in runs)


def render(target, page, width=80):
    terminal = target.with_env(MANWIDTH=width, LC_ALL="C.UTF-8", MAN_KEEP_FORMATTING=None)
    result = terminal.run(need("man"), "--warnings=w", "--local-file", page, text=True)
    assert result.stderr == ""
    return result.stdout


@pytest.fixture(params=MAN_PAGES)
def man_page(request, target):
    need("lowdown")
    page = target.build_dir / "man" / f"man{request.param[-1]}" / request.param
    if page.suffix != ".7" and not list(target.build_dir.glob(f"{page.stem}*")):
        missing(page.stem)
    return page


def test_man_page_has_a_name_for_whatis(target, man_page):
    summary = section(f"{man_page.stem}.md", "NAME").strip()
    assert summary.startswith(f"{man_page.stem} - ")
    assert f'"{summary}"' in target.run(need("lexgrog"), man_page, text=True).stdout


def words(text):
    return re.findall(r"[^\s|\u2502[\]().,:;<>]+", text)


def test_man_page_renders_every_word_in_order(target, man_page):
    markdown = (DOCS / f"{man_page.stem}.md").read_text().split("\n", 1)[1]
    # Fences and links' addresses are markup, as are bullets and rules.
    text = re.sub(r"^```.*|\]\([^)]*\)|^\|-.*|^(#+|-|:) ", " ", markdown, flags=re.M)
    rendered = iter(words(render(target, man_page, width=4000)))  # so wide that no cell wraps
    for expected in words(re.sub(r"`|\*\*", "", text)):
        assert expected in rendered


def test_man_page_fits_a_terminal(target, man_page):
    lines = render(target, man_page).splitlines()
    assert "SEE ALSO" in lines
    assert [line for line in lines if len(line) > 80 and "\u2502" in line] == []


def test_a_build_without_lowdown_says_so(target, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(probe NONE)
        set(CMAKE_FIND_ROOT_PATH "{tmp_path}")
        set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
        include("{ROOT}/cmake/ManPages.cmake")
    """)
    output = target.run(need("cmake"), "-S.", "-Bbuild", cwd=tmp_path, text=True).stdout
    assert "Not building the man pages: there is no lowdown" in output
    target.run("cmake", "--build", tmp_path / "build")


@pytest.fixture(scope="module")
def listing(target):
    """What `openssl list` says of each cipher, by name."""
    arguments = ["list", "-cipher-algorithms", "-verbose", "-provider", "lea"]
    text = target.openssl(*arguments, text=True).stdout
    return dict(re.findall(r"^  (?:\{.*? )?(LEA-[\w-]+).* @ lea\n((?:    .*\n)+)", text, re.M))


def test_every_cipher_is_listed_with_its_sizes(evp, listing):
    documented = {}
    for names, keys, iv, block, _ in rows("EVP_CIPHER-LEA.md", "Algorithm Names"):
        sizes, mode = re.fullmatch(r"`LEA-\{(.*)\}-(.*)`", names).groups()
        for bits, key in zip(sizes.split(","), keys.split(", "), strict=True):
            documented[f"LEA-{bits}-{mode}"] = (int(block), int(key), int(iv))
    assert documented == {name: evp.describe(name)[:3] for name in listing}


def test_every_parameter_is_listed_with_its_modes(listing):
    table = rows("EVP_CIPHER-LEA.md", "Of a context")
    constants = set(quoted(section("EVP_CIPHER-LEA.md", "Of an algorithm")))
    for name, text in listing.items():
        mode = name.split("-", 2)[2]
        _, *lists = re.split(r".* parameters:\n", text)
        offered = [set(re.findall(r"^ +(\S+):", each, re.M)) for each in lists]
        documented = [
            {row[0].strip("`") for row in table if applies(row[column], mode)} for column in (1, 2)
        ]
        assert offered == [constants, *documented], name


def applies(cell, mode):
    """Whether a table's cell, such as "All", "All but GCM" or "GCM, CCM", includes the mode."""
    if cell.startswith("All"):
        return mode not in cell.removeprefix("All but ").split(", ")
    return mode in cell.split(", ")


def test_the_deliberate_refusals_are_those_that_the_tests_know():
    modes = [mode for mode in TABLE if not mode.endswith("STREAM")]  # AES has no such ciphers
    documented = [
        ({mode for mode in modes if applies(cell, mode)}, call)
        for cell, call in rows("EVP_CIPHER-LEA.md", "Calls that only LEA refuses")
    ]
    assert documented == [(set(each.modes), each.call) for each in REFUSALS.values()]


def test_every_back_end_and_provider_parameter_is_listed():
    files = ["core/cipher/backends.c", "core/cipher/ghashes.c", "provider/provider.c"]
    source = c_source(*(ROOT / file for file in files))
    names = re.findall(r'(?:_(?:BACKEND|GHASH)\("?|\((?:OSSL|LEA)_PROV_PARAM_)(\w+)', source)
    documented = {row[0].strip("`") for row in rows("provider-lea.md", "PROVIDER PARAMETERS")}
    assert documented == {name.lower().replace("_", "-") for name in names}


def test_capability_examples(target):
    native = chosen_backend(target).split("-")[0]
    if native not in ("avx512", "avx2"):
        pytest.skip("this CPU has no AVX2 to hide")
    entries = section("provider-lea.md", "ENVIRONMENT").split("\n\n")
    (entry,) = [each for each in entries if each.startswith("`OPENSSL_ia32cap`")]
    values = re.findall(r"`(:~\w+|0)`", entry)
    chosen = [chosen_backend(target.with_env(OPENSSL_ia32cap=value)) for value in values]
    assert [name.split("-")[0] for name in chosen] == ["avx2", "sse2", "portable"]


def test_every_reason_is_explained_under_its_code():
    codes = dict(re.findall(r"(LEA_R_\w+) = ([1-9]\d*)", c_source(ROOT / "include/lea/reasons.h")))
    texts = dict(
        re.findall(r'\{(LEA_R_\w+),\s+"(.*)"\}', c_source(ROOT / "provider/base/errors.c"))
    )
    table = rows("troubleshooting.md", "From the provider")
    documented = {int(code): message.strip("`") for code, message, _ in table}
    assert documented == {int(code): texts[name] for name, code in codes.items()}


@pytest.mark.parametrize("heading", ["From lea-file", "From the disk tools"])
def test_messages_of_the_tools_are_in_their_source(heading):
    source = string_literals(ROOT.glob("integrations/**/*.c"), C_COMMENT_OR_CHARACTER)
    messages = [row[0].strip("`") for row in rows("troubleshooting.md", heading)]
    assert [message for message in messages if message not in source] == []


def test_messages_of_the_build_are_in_its_source():
    files = [*ROOT.glob("cmake/*.cmake"), *ROOT.glob("integrations/**/CMakeLists.txt")]
    source = string_literals(files, CMAKE_COMMENT)
    for tools in re.findall(r'lea_leave_out\(("[^"]+"|\S+)', "".join(map(Path.read_text, files))):
        source += "\nNot building " + tools.strip('"')
    messages = quoted(" ".join(row[0] for row in rows("troubleshooting.md", "From the build")))
    assert [message for message in messages if message not in source] == []


def test_mistakes_give_the_messages_of_openssl(each_openssl, tmp_path):
    """Each row must match a mistake of its own. A row's messages may be of different versions."""
    (tmp_path / "file").write_bytes(bytes(100))
    each_openssl.openssl("genpkey", "-algorithm", "ed25519", "-out", tmp_path / "key")
    program = shutil.copy(each_openssl.installation.program, tmp_path / "renamed")
    renamed = replace(each_openssl, installation=Installation(program))
    renamed = renamed.with_env(LD_LIBRARY_PATH=each_openssl.installation.prefix / "lib")
    enc = "enc -pbkdf2 -k secret -in file"
    mistakes = [
        "list -providers -provider-path . -provider lea",
        "list -providers -provider fips",  # some builds have legacy built in
        f"{enc} -lea-128-ctr",
        "mac -cipher LEA-128-CBC -macopt hexkey:00 -in file CMAC",
        f"{enc} -provider lea -provider base -lea-128-ctr",
        f"{enc} -provider lea -lea-128-gcm",
        f"{enc} -provider lea -lea-128-xts",
        "speed -provider lea lea-128-ctr",
        "speed -evp lea-128-ctr -provider lea",
        "enc -provider lea -lea-256-xts -K 11 -iv 00 -in file",
        f"{enc} -provider lea -lea-128-ctr -d",
        "pkcs8 -topk8 -provider lea -provider default -v2 lea-128-ctr -in key -passout pass:abcd",
    ]
    for row, mistake in zip(rows("troubleshooting.md", "From OpenSSL"), mistakes, strict=True):
        openssl = renamed if mistake.endswith("xts") else each_openssl
        errors = openssl.openssl(*mistake.split(), cwd=tmp_path, check=False).stderr.decode()
        assert any(message in errors for message in quoted(row[0])), (mistake, errors)


def test_architecture_names_files_that_exist():
    paths = re.findall(r"`([\w.]+/[\w./]*)", (DOCS / "architecture.md").read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
