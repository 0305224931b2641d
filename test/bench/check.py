"""Proof that a workload does its work, before it is timed."""

import functools
import random
from dataclasses import replace

from bench.workers import Workers, iv_of, key_of
from bench.workload import NATIVE, Workload, slots
from support.oracle import Oracle


class WrongOutputError(Exception):
    pass


@functools.cache
def _text(size: int) -> bytes:
    return random.Random(size).randbytes(size)


@functools.cache
def _expected(oracle: Oracle, workload: Workload, plaintext: bytes) -> bytes:
    mode, key, iv = workload.name.split("-", 2)[2], key_of(workload), iv_of(workload)
    if not workload.unit and not workload.lengths:
        return oracle.encrypt(mode, key, iv, plaintext)
    lengths = workload.lengths or (workload.unit,) * (len(plaintext) // workload.unit)
    ciphertext = tags = b""
    for i, (length, size) in enumerate(zip(lengths, slots(mode, lengths), strict=True)):
        own_iv = (int.from_bytes(iv, "little") + i).to_bytes(len(iv), "little")
        padding = bytes([size - length]) * (size - length)
        output = oracle.encrypt(mode, key, own_iv, plaintext[len(ciphertext) :][:length] + padding)
        ciphertext += output[:size]
        tags += output[size:]
    return ciphertext + tags


def _sealed_value(oracle: Oracle, workload: Workload, text: bytes) -> bytes:
    mode, key, iv = workload.name.split("-", 2)[2], key_of(workload), iv_of(workload)
    count = slots(mode, (len(text),))[0] - len(text)
    return oracle.encrypt(mode, key, iv, text + bytes([count]) * count, bytes(workload.aad_size))


def check(workers: Workers, oracle: Oracle, workload: Workload) -> None:
    """LEA must agree with Crypto++. Another cipher must change the text, and change it back."""
    if workload.library == "limit":
        return
    text = _text(workload.size)
    output, tag = workers.once(workload, text)
    encrypts = workload.direction == "encrypt"
    if workload.library == "mac":
        right = (output, tag) == (text, oracle.cmac(key_of(workload), text))
    elif workload.library == "value":
        right = (output, tag) == (text, _sealed_value(oracle, workload, text))
    elif workload.name.startswith("LEA-"):
        plaintext, ciphertext = (text, output) if encrypts else (output, text)
        on_any_backend = replace(workload, library="evp", setting=NATIVE)  # to share the answer
        right = _expected(oracle, on_any_backend, plaintext) == ciphertext + tag
    else:
        inverse = replace(workload, direction="decrypt" if encrypts else "encrypt")
        right = output != text and workers.once(inverse, output) == (text, tag)
    if not right:
        raise WrongOutputError(f"wrong output from {workload}")
