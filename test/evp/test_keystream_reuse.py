"""After every short history of calls that gives no IV, no keystream encrypts a second time."""

import pytest

from support.ciphers import BLOCK, TAG_SIZE, Cipher
from support.evp import DECRYPT, ENCRYPT, Control, Evp, Param
from support.modes import TABLE

ZEROS = bytes(2 * BLOCK + 9)  # their ciphertext is the keystream, and so is their plaintext
WINDOW = 6  # bytes of keystream that are too many to be equal by chance


def steps_of(keyed):
    mode = keyed.cipher.mode
    steps = {
        "init": lambda context: context.init(),
        "key": lambda context: context.init(keyed.key),
        "encrypt": lambda context: context.init(direction=ENCRYPT),
        "decrypt": lambda context: context.init(direction=DECRYPT),
        "text": lambda context: context.update(ZEROS),
        "final": lambda context: context.final(),
    }
    if mode == "GCM":
        steps["tlsivgen"] = lambda context: context.control(Control.IV_GEN, 8, bytes(8))
    elif mode == "CCM":
        steps["length"] = lambda context: context.announce(len(ZEROS))
    elif mode != "GCM-STREAM":
        steps["num"] = lambda context: context.set(Param.integer("num", 1))
    if keyed.cipher.authenticates:
        steps["ivlen"] = lambda context: context.set_iv_length(len(keyed.iv))
    return steps


def windows(keystream):
    return {keystream[at : at + WINDOW] for at in range(len(keystream) - WINDOW + 1)}


def explore(context, steps, direction, seen, history):
    """Returns how many texts were encrypted. A text is what ends each history."""
    encrypted = 0
    for name, step in steps.items() if len(history) < 3 else [("text", steps["text"])]:
        with context.copy() as twin:
            reply = step(twin)
            turned = {"encrypt": ENCRYPT, "decrypt": DECRYPT}.get(name, direction)
            used = windows(reply.check()) if name == "text" and reply.ok else set()
            if direction == ENCRYPT:
                assert not used & seen, [*history, name]
                encrypted += bool(used)
            if len(history) < 3:
                encrypted += explore(twin, steps, turned, seen | used, [*history, name])
    return encrypted


@pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT], ids=["encrypting", "decrypting"])
@pytest.mark.parametrize("used_before", [False, True], ids=["new", "used"])
@pytest.mark.parametrize("mode", [name for name, mode in TABLE.items() if mode.keystream])
def test_no_history_repeats_a_keystream(native, mode, used_before, direction):
    keyed = Cipher(mode).keyed()
    with Evp(native) as evp:
        context, seen = keyed.start(evp, direction), set()
        if mode == "GCM":  # all of the IV is the fixed part, so that tlsivgen works too
            context.control(Control.SET_IV_FIXED, -1, keyed.iv).check()
        if keyed.cipher.authenticates and direction == DECRYPT:
            context.set_tag(bytes(TAG_SIZE)).check()
        if used_before:
            context.update(ZEROS)
            seen = windows(keyed.encrypt(evp, ZEROS)[:BLOCK])
        assert explore(context, steps_of(keyed), direction, seen, []) or used_before
