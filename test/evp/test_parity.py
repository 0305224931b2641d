"""
Seeded random call sequences give the same successes, failures and lengths on LEA as on AES, except
where LEA refuses on purpose. test_refusals.py has a case for each such refusal.
"""

import random
from dataclasses import replace
from functools import partial

import pytest

from support.ciphers import BLOCK, CTS, MODES, Cipher, need_settled_aes
from support.evp import APART, DECRYPT, ENCRYPT, NO_OUTPUT, SAME_DIRECTION, Param
from support.refusals import is_deliberate

STEPS = 14
LENGTHS = [0, 1, 5, 11, 15, 16, 16, 16, 17, 31, 32, 32, 48, 100]
IV = bytes(range(128))


class Player:
    """
    Makes calls on one context. Whether padding or a tag is right depends on the cipher, so each
    player decrypts text, and sets tags, that its own cipher made.
    """

    def __init__(self, evp, cipher, direction):
        self.evp = evp
        self.keyed = replace(cipher.keyed(), iv=IV[: cipher.iv_size])
        self.context = evp.start(cipher.name, direction=direction)
        self.direction = direction
        self.has_key = self.has_iv = False
        self.text = b"\x04" * STEPS * 7 * BLOCK  # every block of it ends in valid padding
        if cipher.pads:
            self.text = self.keyed.encrypt(evp, self.text)
        self.begin_message()

    def begin_message(self):
        self.position = 0
        self.authenticated = b""
        self.output = b""

    def take(self, length):
        self.position += length
        return self.text[self.position - length : self.position]

    def init(self, with_key, with_iv, direction):
        # AES expands its key for one direction, so it needs the key again to turn round.
        if direction not in (SAME_DIRECTION, self.direction):
            with_key, self.direction = True, direction
        self.has_key |= with_key
        self.has_iv |= with_iv
        self.begin_message()
        return self.context.init(
            self.keyed.key if with_key else None, IV if with_iv else None, direction
        )

    def update(self, length):
        reply = self.context.update(self.take(length))
        self.output += reply.buffer[: reply.length] if reply.ok else b""
        return reply

    def one_shot(self, blocks):
        return self.context.one_shot(self.take(blocks * BLOCK))

    def final(self):
        return self.context.final()

    def bare_one_shot(self, with_output):
        return self.context.one_shot(None, APART if with_output else NO_OUTPUT)

    def copy(self):
        if self.has_key:  # AES-XTS crashes in an update on the copy of a context without one
            source, self.context = self.context, self.context.copy()
            source.free()
        return self.get("keylen")

    def padding(self, enabled):
        return self.context.set_padding(enabled)

    def key_length(self, excess):
        return self.context.set_key_length(len(self.keyed.key) + excess)

    def get(self, name):
        reply = self.context.get(Param.integer(name))
        return reply._replace(length=reply.number()) if reply.ok else reply

    def get_iv(self, name):
        if self.keyed.cipher.mode == "GCM" and not self.has_iv:  # AES 3.x fails, and 4.0 doesn't
            return self.get("ivlen")
        return self.context.get(Param.octets(name, bytes(BLOCK)))

    def aad(self, length):
        reply = self.context.aad(IV[:length])
        self.authenticated += IV[:length] if reply.ok else b""
        return reply

    def iv_length(self, size):
        reply = self.context.set_iv_length(size)
        if reply.ok:
            self.keyed = replace(self.keyed, iv=IV[:size])
        return reply

    def get_tag(self, size):
        return self.context.get_tag(size)

    def set_tag(self, size):
        sealed = replace(self.keyed, aad=self.authenticated).encrypt(self.evp, self.output)
        return self.context.set_tag((sealed[len(self.output) :] + b"!")[:size])

    def play(self, name, *args):
        reply = getattr(self, name)(*args)
        self.reasons = reply.reasons
        self.met_wrong_tag = any("tag mismatch" in reason for reason in reply.reasons)
        return f"length {reply.length}" if reply.ok else "failure"


def random_call(generator, mode):
    pick = generator.choice
    calls = [
        ("init", pick([0, 1]), pick([0, 1, 1]), pick([ENCRYPT, DECRYPT, *[SAME_DIRECTION] * 3])),
        ("init", 1, 1, SAME_DIRECTION),
        *[("update", pick(LENGTHS))] * 5,
        ("final",),
        ("one_shot", pick([1, 2])),
        ("copy",),
        ("padding", pick([0, 1])),
        ("key_length", pick([0, 8])),
        ("get", pick(["ivlen", "keylen", "taglen" if mode == "GCM" else "num"])),
        ("get_iv", pick(["iv", "updated-iv"])),
    ]
    if mode == "GCM":
        calls += [
            ("aad", pick(LENGTHS)),
            ("iv_length", pick([0, 1, 12, 12, 16, 128, 129])),
            ("get_tag", pick([0, 1, 12, 16, 17])),
            *[("set_tag", pick([0, 12, 16, 16, 17]))] * 2,
            ("final",),
            ("bare_one_shot", pick([0, 1])),
        ]
    return pick(calls)


def play_ccm_message(player, choices, only_final):
    """
    One message, with steps left out or given a wrong length. Each step comes at most once, and
    none follows a failure of the AAD or the text: there AES goes on, and gives wrong results.
    """
    generator, context = random.Random(choices), player.context
    length, aad = generator.choice(LENGTHS), IV[: generator.choice(LENGTHS)]
    message = replace(player.keyed, iv=IV[:7], aad=aad, tag_size=12)
    sealed = message.encrypt(player.evp, bytes(length))
    text = sealed[:length] + b"!" * (generator.random() < 0.1)
    endings = [context.final, *(partial(context.one_shot, None, to) for to in (APART, NO_OUTPUT))]
    steps = {
        "key": lambda: context.init(message.key),
        "iv": lambda: context.init(iv=IV),
        "length": lambda: context.announce(length),
        "aad": lambda: context.aad(aad),
        "set tag": lambda: context.set_tag(sealed[length:]),
        "text": lambda: context.update(text),
        "final": generator.choice(endings[: 1 if only_final else None]),
        "wrong tag size": lambda: context.get_tag(16),
        "get tag": lambda: context.get_tag(12),
    }
    context.set_iv_length(len(message.iv)).check()
    for name in [name for name in steps if generator.random() < 0.9]:
        reply = steps[name]()
        yield name, reply.ok, reply.length if reply.ok else None
        if name in ("aad", "text") and not reply.ok:
            return


def test_same_outcomes_as_aes_in_ccm(evp):
    need_settled_aes(evp.target)
    # In many releases AES's final does nothing, and so leaves an empty message's tag unchecked.
    final_is_idle = Cipher("CCM", 128, "AES").keyed().start(evp, DECRYPT).final().ok
    seen = set()
    for seed in range(300):
        players = [Player(evp, Cipher("CCM", 128, name), seed % 2) for name in ("AES", "LEA")]
        aes, lea = (list(play_ccm_message(player, seed, final_is_idle)) for player in players)
        names = {step[0] for step in aes}
        # Without an IV nothing was checked, and LEA's decryption doesn't end well as AES's does.
        if "text" in names or (not final_is_idle and (seed % 2 == ENCRYPT or "iv" in names)):
            assert lea == aes, seed
        seen |= {step[:2] for step in aes}
        for player in players:
            player.context.free()
    assert {(name, ok) for name in ("aad", "text", "get tag") for ok in (False, True)} <= seen


@pytest.mark.parametrize("mode", [*MODES, CTS])
@pytest.mark.parametrize(
    "seeds",
    [range(150), pytest.param(range(150, 750), marks=pytest.mark.slow)],
    ids=["few", "many"],
)
def test_same_outcomes_as_aes(evp, mode, seeds):
    need_settled_aes(evp.target)
    seen = set()
    for seed in seeds:
        generator = random.Random(f"{mode} {seed}")
        bits, direction = generator.choice([128, 256]), generator.choice([ENCRYPT, DECRYPT])
        aes, lea = (Player(evp, Cipher(mode, bits, name), direction) for name in ("AES", "LEA"))
        with_key = seed % 8 != 0 or mode == CTS  # AES-CBC-CTS crashes in an update without one
        calls = [("init", with_key, seed % 7 != 0, direction)]
        calls += [random_call(generator, mode) for _ in range(STEPS)]
        for step, call in enumerate(calls):
            expected = aes.play(*call)
            outcome = lea.play(*call)
            if outcome != expected and is_deliberate(mode, lea.reasons, lea.direction):
                break
            assert outcome == expected, f"seed {seed}: {calls[: step + 1]}"
            seen.add((call[0], expected == "failure"))
            if lea.met_wrong_tag:  # LEA ends the message there, while AES carries on
                break
        aes.context.free()
        lea.context.free()
    assert {("update", False), ("update", True), ("final", False)} <= seen
