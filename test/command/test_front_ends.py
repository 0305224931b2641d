"""OpenSSL's own CMAC, GMAC, KBKDF and CTR-DRBG, with LEA as their cipher."""

import functools

import pytest

from support.applications import compiled
from support.ciphers import BLOCK, sample
from support.target import ROOT
from support.vectors import load

each_key_size = pytest.mark.parametrize("size", [16, 24, 32])


def xor(left, right):
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def mac(target, name, mode, key, message, *options):
    cipher = f"LEA-{8 * len(key)}-{mode}"
    arguments = ["-provider", "lea", "-binary", "-cipher", cipher, "-macopt", f"hexkey:{key.hex()}"]
    return target.openssl("mac", *arguments, *options, name, input=message).stdout


def cmac(target, key, message):
    return mac(target, "CMAC", "CBC", key, message)


def kbkdf(target, key, size, *options, check=True):
    options = ["mac:CMAC", f"cipher:LEA-{8 * len(key)}-CBC", f"hexkey:{key.hex()}", *options]
    arguments = [word for option in options for word in ("-kdfopt", option)]
    command = ["kdf", "-provider", "lea", "-binary", "-keylen", size, *arguments, "KBKDF"]
    return target.openssl(*command, check=check).stdout


def expected_cmac(oracle, key, message):
    """SP 800-38B over Crypto++'s CBC."""
    partial = len(message) % BLOCK != 0 or not message
    subkey = int.from_bytes(oracle.encrypt("ECB", key, None, bytes(BLOCK)), "big")
    for _ in range(1 + partial):
        subkey = (subkey << 1) ^ (subkey >> 127) * (1 << 128 | 0x87)
    if partial:
        message += b"\x80" + bytes(-(len(message) + 1) % BLOCK)
    masked = message[:-BLOCK] + xor(message[-BLOCK:], subkey.to_bytes(BLOCK, "big"))
    return oracle.encrypt("CBC", key, bytes(BLOCK), masked)[-BLOCK:]


def derive(prf, mode, counter_bits, iv, fixed, size):
    """SP 800-108 over any pseudorandom function."""
    output, block, pipeline = b"", iv, fixed
    while len(output) < size:
        if mode == "double-pipeline":
            block = pipeline = prf(pipeline)
        index = len(output) // BLOCK + 1
        counter = index.to_bytes(counter_bits // 8, "big") if counter_bits else b""
        block = prf((b"" if mode == "counter" else block) + counter + fixed)
        output += block
    return output[:size]


@each_key_size
def test_macs(each_openssl, oracle, size):
    key = sample(size, "key")
    for length, iv in [(0, sample(12)), (BLOCK, sample(16)), (20_001, sample(12))]:
        message = sample(length)
        assert cmac(each_openssl, key, message) == expected_cmac(oracle, key, message)
        tag = mac(each_openssl, "GMAC", "GCM", key, message, "-macopt", f"hexiv:{iv.hex()}")
        assert tag == oracle.encrypt("GCM", key, iv, b"", message)


def test_cmac_vectors(each_openssl):
    for case in load("cmac", 30):
        tag = cmac(each_openssl, case["key"], case["pt"])
        assert case["tag"]
        assert tag[: len(case["tag"])] == case["tag"], case["id"]


@each_key_size
@pytest.mark.parametrize("mode", ["counter", "feedback"])
def test_kbkdf(each_openssl, oracle, size, mode):
    key, iv = sample(size, "key"), sample(BLOCK, "iv")
    options = [f"mode:{mode}", "salt:label", "info:context"]
    if mode == "feedback":
        options.append(f"hexseed:{iv.hex()}")
    fixed = b"label\0context" + (8 * 50).to_bytes(4, "big")
    expected = derive(functools.partial(expected_cmac, oracle, key), mode, 32, iv, fixed, 50)
    assert kbkdf(each_openssl, key, 50, *options) == expected


def kbkdf_cases():
    """Each case with its output and its fixed input, whose length field has 16 bits."""
    for case in load("kbkdf_cmac", 24):
        output = bytes.fromhex(case["out"])
        fixed = bytes.fromhex(f"{case['label']}00{case['context']}{8 * len(output):04x}")
        yield case, fixed, output


def test_kbkdf_vectors(each_openssl):
    """Tries every case, so that one that OpenSSL can express is never left out."""
    matched, others = [], []
    for case, fixed, output in kbkdf_cases():
        options = [f"mode:{case['kdf']}", f"hexsalt:{fixed.hex()}", "use-l:0", "use-separator:0"]
        if case["iv"]:
            options.append(f"hexseed:{case['iv'].hex()}")
        if case["counter_bits"] != 32:
            options.append(f"r:{case['counter_bits']}")
        derived = kbkdf(each_openssl, case["key"], len(output), *options, check=False)
        assert derived in (output, b""), case["id"]
        (matched if derived else others).append((case["kdf"], case["counter_bits"]))

    has_r = each_openssl.version >= (3, 1)
    widths = (8, 32) if has_r else (32,)
    assert set(matched) == {(mode, bits) for mode in ("counter", "feedback") for bits in widths}
    assert (len(matched), len(others)) == ((12, 12) if has_r else (6, 18))


@pytest.mark.slow
def test_every_kbkdf_vector_can_be_built_from_cmac(each_openssl):
    for case, fixed, output in kbkdf_cases():
        prf = functools.partial(cmac, each_openssl, case["key"])
        derived = derive(prf, case["kdf"], case["counter_bits"], case["iv"], fixed, len(output))
        assert derived == output, case["id"]


@pytest.fixture
def drbg_driver(each_openssl, tmp_path):
    return compiled(each_openssl, ROOT / "test/support/programs" / "drbg_driver.c", tmp_path)


@each_key_size
def test_ctr_drbg(each_openssl, drbg_driver, oracle, size):
    """With no derivation function and no extra input, SP 800-90A is little more than CTR."""

    def stream(state, length):
        counter = (int.from_bytes(state[size:], "big") + 1).to_bytes(BLOCK, "big")
        return oracle.encrypt("CTR", state[:size], counter, bytes(length))

    entropy, length = sample(size + BLOCK), 250 * BLOCK
    state = xor(stream(bytes(len(entropy)), len(entropy)), entropy)
    first = stream(state, length + len(entropy))
    expected = [first[:length].hex(), stream(first[length:], 5).hex()]

    arguments = [f"LEA-{8 * size}-CTR", "no-df", entropy.hex(), "00", "", "", "", length, "", "", 5]
    assert each_openssl.run(drbg_driver, *arguments, text=True).stdout.split() == expected


def test_ctr_drbg_vectors(each_openssl, drbg_driver):
    for case in load("ctr_drbg", 72):
        entropy = iter(case["entropy"])
        arguments = [f"LEA-{case['key_bits']}-CTR", "df" if case["df"] else "no-df"]
        arguments += [next(entropy), case["nonce"], case["personal"]]
        for done, (extra, out) in enumerate(zip(case["additional"], case["out"], strict=True)):
            reseeds = case["pr"] or done >= case["reseed_interval"]
            arguments += [next(entropy) if reseeds else "", extra, len(out) // 2]
        output = each_openssl.run(drbg_driver, *arguments, text=True).stdout
        assert output.split() == case["out"], case["id"]


def test_a_config_file_puts_lea_behind_rand_bytes(each_openssl, drbg_driver):
    target = each_openssl.with_env(OPENSSL_CONF=ROOT / "docs" / "examples" / "random.cnf")
    assert target.run(drbg_driver, text=True).stdout == "LEA-256-CTR\n"
    draws = {target.openssl("rand", 32).stdout for _ in range(2)}
    assert [len(draw) for draw in draws] == [32, 32]
