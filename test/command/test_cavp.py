"""lea-cavp, on KISA's published files and on requests that are written here."""

import lzma
import re
import sys

import pytest

from support.ciphers import Cipher, Keyed, sample
from support.target import ROOT
from support.tools import missing

FILES = ROOT.parent / "shared" / "kcmvp"
KEY, IV, TEXT = sample(16, "key"), sample(16, "IV"), sample(32)
REQUEST = f"KEY = {KEY.hex()}\nIV = {IV.hex()}\nPT = {TEXT.hex()}\n"
ANSWERS = {
    "KAT|MMT": "CT",
    "AE": "C|T",
    "AD|DV": "PT?",
    "GE": "C",
    "Gen": "T",
    "Ver": "$^",
}


def cavp(target, *args, check=True):
    script = target.build_dir / "lea-cavp"
    beside = target.with_env(OPENSSL_MODULES=None)
    return beside.run(sys.executable, script, "--libcrypto", target.libcrypto, *args, check=check)


def refusal(target, path, text, *options):
    path.write_text(text)
    result = cavp(target, *options, path, check=False)
    assert (result.returncode, result.stdout) == (1, b"")
    return result.stderr.decode()


@pytest.fixture(scope="module")
def published():
    """The files that hold answers, in the modes that the provider has."""
    if not FILES.is_dir():
        if FILES.parent.is_dir():
            missing("../shared/kcmvp")
        pytest.skip("KISA's test files are not in ../shared/kcmvp")
    files = [
        each for each in sorted(FILES.glob("*/*.txt*")) if not re.search(r"CFB(1|64)\)", each.name)
    ]
    assert len(files) == 70
    return files


def text_of(path):
    data = path.read_bytes()
    return (lzma.decompress(data) if path.suffix == ".xz" else data).decode()


def with_approved_tags(path, folder):
    """A copy without the cases whose tags have under 14 bytes."""
    kept, bits = [], 128
    for record in re.split(r"(?:\r?\n){2,}", text_of(path)):
        if length := re.search(r"T(?:len|agLen) = (\d+)", record):
            bits = int(length[1])
        if bits >= 112:
            kept.append(record)
    copy = folder / path.name.removesuffix(".xz")
    copy.write_text("\n\n".join(kept))
    return copy


@pytest.mark.slow
def test_every_published_file_passes(each_backend, published, tmp_path):
    with_tags = [each for each in published if re.search("CM", each.name)]
    output = cavp(each_backend, "--provider", "lea", "--check", *with_tags).stdout
    assert output.count(b"records agree") == len(with_tags)
    # CMAC's Ver files have only tags of 8 bytes.
    approved = [with_approved_tags(each, tmp_path) for each in published if "Ver" not in each.name]
    assert cavp(each_backend, "--check", *approved).stdout.count(b"records agree") == len(approved)


@pytest.mark.slow
def test_a_response_is_the_published_file(target, published, tmp_path):
    """Each request is a file without its answers. No module can know the reason after INVALID."""
    for path in published:
        expected = re.sub(r" \(\d\)", "", text_of(path))
        if "MCT" in path.name:
            if not re.search(r"192_\(C(TR|FB8)|256\(", path.name):
                continue
            request = re.match(r"COUNT.*\n((?s:.*?))CT =", expected)[1]
        else:
            (names,) = (names for test, names in ANSWERS.items() if re.search(test, path.name))
            request = re.sub(rf"(?m)^(({names}) =|(IN)?VALID|Invalid).*\n?", "", expected)
        copy = tmp_path / path.name.replace(".txt", ".req").removesuffix(".xz")
        copy.write_bytes(request.encode())
        response = cavp(target, "--provider", "lea", copy).stdout.decode()
        assert response.rstrip() == expected.rstrip(), path.name


@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\n", "ascii"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_a_response_keeps_the_lines_of_its_request(
    each_openssl, oracle, tmp_path, line_end, encoding
):
    request = "# a comment\n\n" + REQUEST.replace("PT", "# another\nPT")
    (path := tmp_path / "my LEA128(CBC)MMT.req").write_bytes(
        request.rstrip().replace("\n", line_end).encode(encoding)
    )
    expected = f"{request}CT = {oracle.encrypt('CBC', KEY, IV, TEXT).hex().upper()}\n"
    assert cavp(each_openssl, path).stdout.decode() == expected.replace("\n", line_end)


def ccm_request(oracle, tag_size, damage=0):
    sealed = oracle.expect(Keyed(Cipher("CCM"), KEY, IV[:12], tag_size=tag_size), TEXT)
    given = bytes([sealed[0] ^ damage]) + sealed[1:]
    return f"K = {KEY.hex()}\nN = {IV[:12].hex()}\nA =\nC = {given.hex()}\nTlen = {8 * tag_size}\n"


def test_only_a_computed_mismatch_is_invalid(each_openssl, oracle, tmp_path):
    path = tmp_path / "LEA128(CCM)DV.req"
    path.write_text(ccm_request(oracle, 16) + "\n" + ccm_request(oracle, 16, damage=1))
    answers = re.findall(r"(?m)^(?:P = .*|INVALID)$", cavp(each_openssl, path).stdout.decode())
    assert answers == [f"P = {TEXT.hex().upper()}", "INVALID"]
    message = refusal(each_openssl, path, ccm_request(oracle, 16) + "\n" + ccm_request(oracle, 8))
    assert f"{path}:7: the approved module takes only tags of 14" in message
    assert f"{path}:1: " in refusal(
        each_openssl, path, ccm_request(oracle, 16).replace("N = ", "N = 0000")
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("LEA128(CFB1)MMT.req", REQUEST, ":1: the provider has no CFB1"),
        ("LEA128(CFB64)MMT.req", REQUEST, ":1: the provider has no CFB64"),
        ("LEA128_CFB_1_KAT.req", REQUEST, ":1: the provider has no CFB1"),
        ("ARIA128(CBC)KAT.req", REQUEST, ":1: the file's name says ARIA"),
        ("CBC_KAT.req", REQUEST.replace("KEY = ", "KEY = 00"), ":1: the key has 17 bytes"),
        ("LEA128(CBC)KAT.req", "[IVlen = 96]\n" + REQUEST, ":2: IV has 128 bits, but"),
        ("request.txt", REQUEST, ":1: the file's name must give one mode"),
        ("LEA128(CBC).req", REQUEST, ":1: the file's name must give one of KAT"),
        ("LEA128(CBC)MMT.req", "\n", ":1: the file has no record"),
        ("LEA128(CBC)MMT.req", REQUEST + "\nwhat\n", ":5: this line is not NAME = VALUE"),
        ("LEA128(CBC)MMT.req", REQUEST * 2, ":4: a second KEY"),
        ("LEA128(CBC)MMT.req", REQUEST + "CT = 00\n", ":1: the record has an answer line already"),
        ("LEA128(CBC)MMT.req", REQUEST.replace("IV", "XX"), ":1: the record has no IV"),
        ("LEA128(CBC)MMT.req", REQUEST.replace("IV = ", "IV = 00"), ":1: the IV has 17 bytes"),
        (
            "LEA128(CBC)MMT.req",
            REQUEST.replace("KEY = ", "KEY = 00"),
            ":1: KEY has 136 bits, but the file declares 128",
        ),
        ("LEA128(CBC)MMT.req", REQUEST.replace("PT = ", "PT = 0"), ":1: PT is not whole bytes"),
        ("LEA128(CBC)MMT.req", REQUEST.replace("PT = ", "PT = 00"), ":1: "),
        ("LEA128(CBC)MCT.req", REQUEST, ":1: PT has 32 bytes"),
        ("CMACGenLEA128.req", f"K = {KEY.hex()}\nM =\nTlen = 64\n", ":1: this provider takes only"),
        ("CMACGenLEA128.req", f"K = {KEY.hex()}\nM =\nTlen = 129\n", ":1: the tag's length is 129"),
        ("CMACVerLEA128.req", f"K = {KEY.hex()}\nM =\nTlen = 128\nT = 00\n", ":1: T has 8 bits"),
    ],
)
def test_a_bad_request_gets_its_file_and_line(target, tmp_path, name, text, message):
    assert f"{tmp_path / name}{message}" in refusal(target, tmp_path / name, text)


@pytest.mark.parametrize("answer", ["", "CT = 00\n", "INVALID\n"])
def test_the_check_fails_on_a_wrong_or_missing_answer(target, tmp_path, answer):
    path = tmp_path / "LEA128(CTR)MMT.txt"
    assert f"{path}:1: the record" in refusal(target, path, REQUEST + answer, "--check")
