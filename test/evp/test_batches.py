"""The pipeline calls give each message what it would get alone, by Crypto++'s account.

They go through EVP where OpenSSL has them, and otherwise straight to the dispatch table.
"""

import itertools
import random
from dataclasses import replace

import pytest

from support.batches import MAX_MESSAGES, Batch, Fault, Piece
from support.ciphers import (
    ALL_CIPHERS,
    BLOCK,
    KEY_BITS,
    MIN_TAG_SIZE,
    TAG_SIZE,
    Cipher,
    min_tag_length,
    sample,
    split,
    xor,
)
from support.evp import (
    APART,
    CANARY,
    DECRYPT,
    ENCRYPT,
    IN_PLACE,
    NO_OUTPUT,
    Context,
    Evp,
    Layout,
    Param,
    assert_refused,
)

MODES = ["CBC", "CTR", "GCM"]
KINDS = [*MODES, "unpadded CBC"]
POOL = 192 * BLOCK  # short messages share passes through a buffer of this size

every_platform = pytest.mark.every_platform(cases=3)
each_mode = pytest.mark.parametrize("kind", MODES)
each_kind = pytest.mark.parametrize("kind", KINDS)
each_direction = pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT], ids=["seal", "open"])


def has_pipelines(evp):
    return evp.target.version >= (3, 5)


@pytest.fixture
def any_evp(each_openssl):
    """For what doesn't depend on the back end."""
    with Evp(each_openssl) as evp:
        yield evp


@pytest.fixture
def new_evp(any_evp):
    if not has_pipelines(any_evp):
        pytest.skip("EVP's pipeline calls came with OpenSSL 3.5")
    return any_evp


def new_batch(evp, cipher):
    return Batch(evp, cipher, Context(evp, cipher.name) if has_pipelines(evp) else None)


def joined(*calls):
    return [b"".join(parts) for parts in zip(*calls, strict=True)]


def flipped(data, index, bits=1):
    changed = bytearray(data)
    changed[index] ^= bits
    return bytes(changed)


class Messages:
    """Messages under one key, and what each must become."""

    def __init__(self, oracle, kind, lengths, bits=128, ivs=None, aads=None, seed=0):
        self.cipher = Cipher(kind.split()[-1], bits)
        self.is_unpadded = kind == "unpadded CBC"
        self.count = len(lengths)
        first = replace(self.cipher.keyed(seed), padding=kind == "CBC")
        step = BLOCK if self.is_unpadded else 1
        self.key = first.key
        self.ivs = ivs or [sample(len(first.iv), f"{seed} {i}") for i in range(self.count)]
        self.aads = aads
        self.plain = [sample(size - size % step, str(i)) for i, size in enumerate(lengths)]
        self.keyed = [
            replace(first, iv=iv, aad=aads[i] if aads else b"") for i, iv in enumerate(self.ivs)
        ]
        self.sealed = list(map(oracle.expect, self.keyed, self.plain))
        self.tags = None
        if self.cipher.authenticates:
            self.tags = [each[-TAG_SIZE:] for each in self.sealed]
            self.sealed = [each[:-TAG_SIZE] for each in self.sealed]

    def inputs(self, direction):
        return self.plain if direction == ENCRYPT else self.sealed

    def outputs(self, direction):
        return self.sealed if direction == ENCRYPT else self.plain

    def begin(self, batch, direction, with_key=True, **options):
        """Makes the batch ready for the text."""
        batch.init(self.key if with_key else None, self.ivs, direction, **options).check()
        if self.is_unpadded:
            batch.set(Param.integer("padding", 0)).check()
        if self.aads:
            outputs = batch.aad(self.aads)
            outputs.check()
            assert outputs.written == list(map(len, self.aads))
        if self.tags and direction == DECRYPT:
            batch.set_tags(self.tags).check()
        return batch

    def start(self, evp, direction):
        return self.begin(new_batch(evp, self.cipher), direction)

    def end(self, batch, direction, *updates):
        """Checks the final, and the outputs of the updates before it."""
        assert joined(*updates, batch.final().check()) == self.outputs(direction)
        assert batch.failures() == []
        if self.tags and direction == ENCRYPT:
            assert batch.get_tags().check() == b"".join(self.tags)

    def finish(self, batch, direction):
        self.end(batch, direction, batch.update(self.inputs(direction)).check())

    def check(self, evp, layout=APART, cuts=lambda size: []):
        for direction in (ENCRYPT, DECRYPT):
            batch = self.start(evp, direction)
            pieces = [split(text, cuts(len(text))) for text in self.inputs(direction)]
            updates = [batch.update(each, layout).check() for each in zip(*pieces, strict=True)]
            self.end(batch, direction, *updates)
            batch.free()


@pytest.mark.every_platform(cases=1)
@each_kind
def test_every_count(evp, oracle, kind):
    draw = random.Random(kind)
    for count in range(1, MAX_MESSAGES + 1):
        equal = [draw.choice([16, 32, 48, 80, 144])] * count
        mixed = [draw.choice([0, draw.randrange(40), draw.randrange(300)]) for _ in range(count)]
        for lengths in (equal, mixed):
            Messages(oracle, kind, lengths, KEY_BITS[count % 3], seed=count).check(evp)


@every_platform
@each_kind
def test_lengths_at_the_edges(evp, oracle, kind):
    for lengths in (
        [0],
        [0] * 32,
        range(32),
        range(64, 32, -1),
        range(368, 400),  # GHASH's queue
        range(497, 529),  # where a message leaves the pool
        [POOL // 32] * 31 + [POOL // 32 + 1],
        [POOL // 16] * 17,
        [5, 20_001, 0, 4096, 16, 1500, 20_000, 33],
        [1024] * 32,
    ):
        Messages(oracle, kind, lengths, 256).check(evp)


@every_platform
@each_kind
@pytest.mark.parametrize(
    "layout",
    [
        APART,
        IN_PLACE,
        Layout(3, 9),
        *(f(n) for f in (Layout.behind, Layout.ahead) for n in (5, 16)),
    ],
    ids=str,
)
def test_several_updates_in_any_layout(evp, oracle, kind, layout):
    draw = random.Random(f"{kind} {layout}")
    for updates in (1, 2, 3, 7):

        def cuts(size, count=updates - 1):
            places = [0, size, draw.randint(0, size), draw.randint(0, size) // BLOCK * BLOCK]
            return sorted(draw.choices(places, [1, 1, 3, 3], k=count))

        lengths = [draw.randrange(draw.choice([20, 100, 1600])) for _ in range(draw.randint(9, 32))]
        Messages(oracle, kind, lengths, draw.choice(KEY_BITS)).check(evp, layout, cuts)


@each_kind
def test_every_pair_of_cuts(any_evp, oracle, kind):
    messages = Messages(oracle, kind, [48] * MAX_MESSAGES)
    pairs = list(itertools.combinations_with_replacement(range(49), 2))
    for first in range(0, len(pairs), MAX_MESSAGES):
        turn = itertools.cycle((pairs * 2)[first : first + MAX_MESSAGES])
        messages.check(any_evp, IN_PLACE, lambda _, turn=turn: next(turn))


@every_platform
@pytest.mark.parametrize("bits", [8, 32, 64, 96, 128])
def test_counters_carry(evp, oracle, bits):
    cases = list(itertools.product([1, 2, 3, 4, 5, 40, 41, 42], [48, 57, 64, 650]))
    ivs = [(2**bits - distance).to_bytes(BLOCK, "big") for distance, _ in cases]
    messages = Messages(oracle, "CTR", [length for _, length in cases], ivs=ivs)
    messages.check(evp)
    messages.check(evp, cuts=lambda _: [7, 32])


def multiply(left, right):
    """In GHASH's field."""
    product = 0
    for bit in reversed(range(128)):
        product ^= right * (left >> bit & 1)
        right = right >> 1 ^ (0xE1 << 120) * (right & 1)
    return product


@every_platform
def test_gcm_counters_wrap_at_32_bits(evp, oracle):
    """A 16-byte IV gives the counter (IV * H + its length) * H, which is solved for the IV."""
    key = Cipher("GCM").keyed().key
    power = int.from_bytes(oracle.encrypt("ECB", key, None, bytes(BLOCK)), "big")
    inverse = 1 << 127
    for _ in range(127):
        power = multiply(power, power)
        inverse = multiply(inverse, power)
    cases = list(itertools.product([1, 2, 3, 20], [40, 700]))
    counters = [7 << 32 | 2**32 - distance for distance, _ in cases]
    ivs = [multiply(multiply(each, inverse) ^ 128, inverse) for each in counters]
    ivs = [iv.to_bytes(BLOCK, "big") for iv in ivs]
    messages = Messages(oracle, "GCM", [length for _, length in cases], ivs=ivs)

    # Crypto++ carries out of the very first counter, so one message at a time is the reference.
    alone = [k.encrypt(evp, text) for k, text in zip(messages.keyed, messages.plain, strict=True)]
    messages.sealed = [each[:-TAG_SIZE] for each in alone]
    messages.tags = [each[-TAG_SIZE:] for each in alone]
    wrapped = oracle.encrypt("ECB", key, None, (7 << 32).to_bytes(BLOCK, "big"))
    assert xor(messages.plain[0], messages.sealed[0])[:BLOCK] == wrapped
    messages.check(evp)


@every_platform
def test_gcm_aad_and_iv_sizes(evp, oracle):
    draw = random.Random(0)
    for size in (1, 8, 11, 12, 13, 16, 17, 60, 128):
        ivs = [draw.randbytes(size) for _ in range(12)]
        aads = [draw.randbytes(n) for n in (0, 0, 1, 13, 16, 17, 368, 383, 384, 385, 400, 2001)]
        lengths = [draw.choice([0, 1, 16, 70, 384, 600]) for _ in ivs]
        Messages(oracle, "GCM", lengths, ivs=ivs, aads=aads).check(evp)


@each_direction
def test_gcm_aad_in_pieces_and_before_each_message_s_own_text(any_evp, oracle, direction):
    aads = [sample(500), sample(30)]
    messages = Messages(oracle, "GCM", [20, 20], aads=aads)
    messages.aads = [aads[0][:7], aads[1][:7]]
    first, second = messages.inputs(direction)
    batch = messages.start(any_evp, direction)
    batch.aad([aads[0][7:], b""]).check()
    early = batch.update([first, b""]).check()
    assert_refused(batch.aad([b"late", aads[1][7:]]).reply, "AAD")
    batch.aad([b"", aads[1][7:]]).check()
    messages.end(batch, direction, early, batch.update([b"", second]).check())


@every_platform
def test_wrong_tags_are_named(evp, oracle):
    messages = Messages(oracle, "GCM", range(MAX_MESSAGES))
    batch = new_batch(evp, messages.cipher)
    for wrong in ([], *([i] for i in range(32)), [3, 4, 31], list(range(32))):
        messages.begin(batch, DECRYPT)
        tags = [flipped(t, i % 16) if i in wrong else t for i, t in enumerate(messages.tags)]
        batch.set_tags(tags).check()
        batch.update(messages.sealed).check()
        assert batch.failures() == list(range(32))
        reply = batch.final().reply
        assert (reply.ok, batch.failures()) == (not wrong, wrong)
        if wrong:
            assert_refused(reply, f"tag.*message {wrong[0]} of the batch")
            assert_refused(batch.set_tags(messages.tags), "no batch is open")
            assert_refused(batch.final().reply, "no batch is open")


def test_short_tags(any_evp, oracle):
    messages = Messages(oracle, "GCM", [3, 30, 0])
    for size in range(1, TAG_SIZE + 1):
        tags = [tag[:size] for tag in messages.tags]
        batch = messages.start(any_evp, ENCRYPT)
        messages.finish(batch, ENCRYPT)
        if size < MIN_TAG_SIZE:
            assert_refused(batch.get_tags(size), "too short to be safe")
            assert_refused(messages.begin(batch, DECRYPT).set_tags(tags), "too short to be safe")
            messages.finish(messages.begin(batch, ENCRYPT), ENCRYPT)
            batch.set(min_tag_length(size)).check()
        assert batch.get_tags(size).check() == b"".join(tags)
        messages.begin(batch, DECRYPT).set_tags([tags[0], flipped(tags[1], -1), tags[2]]).check()
        batch.update(messages.sealed).check()
        assert not batch.final().reply.ok
        assert batch.failures() == [1]


def test_tags_that_cannot_be_taken_or_given(any_evp, oracle):
    messages = Messages(oracle, "GCM", [3, 30])
    for direction in (ENCRYPT, DECRYPT):
        batch, is_set = messages.start(any_evp, direction), direction == DECRYPT
        if not is_set:
            messages.finish(batch, ENCRYPT)
        for size in (0, 17):
            assert_refused(batch.tags(is_set, size, [bytes(size)] * 2), "tag length")
        for tags in ([], [bytes(16), None]):
            assert_refused(batch.tags(is_set, 16, tags), "NULL")
        wrong_type = Param.octets("pipeline-tag", bytes(16))
        assert_refused((batch.set if is_set else batch.get)(wrong_type), "wrong type")
    messages.finish(batch, DECRYPT)


def test_bad_endings_are_named_and_the_other_messages_are_written(any_evp, oracle):
    messages = Messages(oracle, "CBC", [20] * 6)
    sealed = list(messages.sealed)
    sealed[1] = flipped(sealed[1], 15, 12)  # the last byte of the padding, 12, becomes 0
    sealed[2] = flipped(sealed[2], 4)  # and here its first byte is wrong
    sealed[4] = sealed[4][:-1]
    for texts, wrong, reason in [
        (sealed, [1, 2, 4], "padding.*message 1 "),
        ([b"", *messages.sealed[1:]], [0], "block.*message 0 "),
    ]:
        batch = messages.start(any_evp, DECRYPT)
        head, tail = batch.update(texts).check(), batch.final()
        assert_refused(tail.reply, reason)
        assert batch.failures() == wrong
        for i, text in enumerate(joined(head, tail.texts)):
            assert tail.buffers[i] == CANARY * BLOCK if i in wrong else text == messages.plain[i]


@each_direction
def test_without_padding_a_partial_block_is_named(any_evp, oracle, direction):
    batch = Messages(oracle, "unpadded CBC", [0] * 4).start(any_evp, direction)
    batch.update([bytes(size) for size in (16, 17, 0, 15)]).check()
    assert_refused(batch.final().reply, "block.*message 1 ")
    assert batch.failures() == [1, 3]


@every_platform
@each_kind
@each_direction
def test_too_little_room_changes_nothing(evp, oracle, kind, direction):
    messages = Messages(oracle, kind, [37, 600, 21])
    trial = messages.start(evp, direction)
    needs = {"update": trial.update(messages.inputs(direction)), "final": trial.final()}
    batch, outputs = messages.start(evp, direction), []
    for call, texts in [("update", messages.inputs(direction)), ("final", [None] * 3)]:
        exact = list(map(Piece, texts, needs[call].written))
        for i in (i for i, piece in enumerate(exact) if piece.room):
            for short in (exact[i]._replace(room=exact[i].room - 1), Piece(texts[i], 0, NO_OUTPUT)):
                refused = batch.step(call, [*exact[:i], short, *exact[i + 1 :]])
                assert_refused(refused.reply, "too small|NULL")
                assert not b"".join(refused.buffers).strip(CANARY)
        outputs.append(batch.step(call, exact).check())
    assert joined(*outputs) == messages.outputs(direction)


@each_mode
@each_direction
def test_null_arrays_and_inputs_change_nothing(any_evp, oracle, kind, direction):
    messages = Messages(oracle, kind, [40, 40])
    batch = messages.start(any_evp, direction)
    pieces = [Piece(text, 64) for text in messages.inputs(direction)]
    faults = [Fault.NO_WRITTEN, Fault.NO_ROOM, Fault.NO_IN, Fault.NO_SIZE, Fault.LAST_INPUT_IS_NULL]
    for fault in faults if kind == "GCM" else [*faults, Fault.NO_OUT]:
        assert_refused(batch.step("update", pieces, fault).reply, "(?i)null|too small")
    for fault in (Fault.NO_WRITTEN, Fault.NO_ROOM):
        assert_refused(batch.step("final", [Piece(None, 16)] * 2, fault).reply, "(?i)null")
    assert batch.step("update", [Piece(None, 0, NO_OUTPUT)] * 2).written == [0, 0]
    messages.finish(batch, direction)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_final_that_writes_nothing_needs_no_outputs(any_evp, oracle, kind):
    batch = Messages(oracle, kind, [0, 0]).start(any_evp, ENCRYPT)
    outputs = batch.step("final", [Piece(None, 0)] * 2, Fault.NO_OUT | Fault.NO_ROOM)
    assert (outputs.reply.ok, outputs.written) == (True, [0, 0])


@pytest.mark.parametrize("kind", ["CBC", "GCM"])
def test_a_length_beyond_the_limit_changes_nothing(any_evp, oracle, kind):
    if any_evp.target.is_32_bit:
        pytest.skip("a 32-bit length can't reach GCM's limit")
    messages = Messages(oracle, kind, [40, 40])
    batch = messages.start(any_evp, ENCRYPT)
    pieces, endless = [Piece(bytes(16), 32)] * 2, Fault.LAST_INPUT_IS_ENDLESS
    if kind == "GCM":
        assert_refused(batch.step("update", pieces, endless | Fault.NO_OUT).reply, "AAD")
    head = batch.update([text[:1] for text in messages.plain]).check()
    assert_refused(batch.step("update", pieces, endless).reply, "too ")
    messages.end(batch, ENCRYPT, head, batch.update([text[1:] for text in messages.plain]).check())


@each_mode
def test_a_refused_init_leaves_no_batch(any_evp, oracle, kind):
    messages = Messages(oracle, kind, [5, 50])
    key, ivs = messages.key, messages.ivs
    batch = new_batch(any_evp, messages.cipher)
    assert_refused(batch.init(None, ivs), "key")
    for bad_key, bad_ivs, reason in [
        (key + b"!", ivs, "key of 16 bytes"),
        (key, [], "1 to 32 messages"),
        (key, [ivs[0], None], "IV"),
        *((key, [bytes(n)] * 2, "IV length") for n in ((0, 129) if kind == "GCM" else (0, 15, 17))),
    ]:
        messages.begin(batch, ENCRYPT)
        assert_refused(batch.init(bad_key, bad_ivs), reason)
        assert_refused(batch.update(messages.plain).reply, "no batch is open")
    assert_refused(batch.init(key, [ivs[0]] * 33), "1 to 32 messages|too many pipes")
    messages.finish(messages.begin(batch, ENCRYPT), ENCRYPT)


@each_mode
def test_each_call_has_the_count_of_the_init(any_evp, oracle, kind):
    messages = Messages(oracle, kind, [5, 50])
    batch = messages.begin(Batch(any_evp, messages.cipher, None), ENCRYPT)
    for call, count in itertools.product(["update", "final"], [1, 3, 33]):
        assert_refused(batch.step(call, [Piece(b"", 16)] * count).reply, "same number")
    messages.finish(batch, ENCRYPT)


@each_kind
@pytest.mark.parametrize("with_cipher", [False, True])
def test_a_context_serves_batch_after_batch(any_evp, oracle, kind, with_cipher):
    """Given the cipher again, libcrypto loses its count of the messages."""
    batch = new_batch(any_evp, Cipher(kind.split()[-1]))
    for turn, count in enumerate([32, 3, 1, 17, 32, 2]):
        messages = Messages(oracle, kind, range(turn, turn + 3 * count, 3), seed=turn // 2)
        with_key, direction = with_cipher or turn % 2 == 0, turn % 2
        messages.begin(batch, direction, with_key, with_cipher=with_cipher or turn == 0)
        batch.update([b"abandoned"] * count).check()
        messages.finish(
            messages.begin(batch, direction, with_key, with_cipher=with_cipher), direction
        )


@each_mode
@each_direction
def test_every_order_of_calls(any_evp, oracle, kind, direction):
    """A call succeeds just where a model says so, and a refused one leaves an open batch alone."""
    messages = Messages(oracle, kind, [20, 3])
    is_gcm, opening = kind == "GCM", direction == DECRYPT
    calls = ["key", "ivs", "update", "final", *(["set tags", "get tags"] if is_gcm else [])]
    for order in itertools.product(calls, repeat=4):
        batch = new_batch(any_evp, messages.cipher)
        batch.count = 2
        batch.init(messages.key, None, direction).check()
        state, updates, has_tags = "keyed", [], False
        for call in order:
            if call in ("key", "ivs"):
                arguments = (messages.key, None) if call == "key" else (None, messages.ivs)
                batch.init(*arguments, direction).check()
                state, updates, has_tags = "keyed" if call == "key" else "open", [], False
            elif call == "update":
                outputs = batch.update([b"", b""] if updates else messages.inputs(direction))
                assert outputs.reply.ok == (state == "open"), order
                updates += [outputs.texts] * outputs.reply.ok
                state = "abandoned" if state == "ended" else state
            elif call == "final":
                outputs = batch.final()
                can_end = state == "open" and (has_tags or not (is_gcm and opening))
                is_whole = bool(updates) or not opening or kind == "CTR"
                assert outputs.reply.ok == (can_end and is_whole), order
                if can_end and updates:
                    assert joined(*updates, outputs.texts) == messages.outputs(direction), order
                state = "ended" if can_end else "abandoned" if state == "ended" else state
            elif call == "set tags":
                has_tags = batch.set_tags(messages.tags).ok
                assert has_tags == (state == "open" and opening), order
            else:
                reply = batch.get_tags()
                assert reply.ok == (state == "ended" and not opening), order
                assert not (reply.ok and updates) or reply.check() == b"".join(messages.tags)
        assert batch.get(Param.integer("pipeline-failures")).ok == (state != "keyed"), order
        batch.free()


@each_mode
@each_direction
@pytest.mark.parametrize("calls", [["update"], ["final"], ["update", "final"]], ids="+".join)
def test_a_good_batch_does_not_vouch_for_a_refused_one(any_evp, oracle, kind, direction, calls):
    """libcrypto refuses 33 messages without calling the provider."""
    messages = Messages(oracle, kind, [5, 50])
    batch = messages.start(any_evp, direction)
    messages.finish(batch, direction)
    assert batch.failures() == []
    assert not batch.init(None, [messages.ivs[0]] * (MAX_MESSAGES + 1), direction).ok
    for call in calls:
        assert_refused(batch.step(call, [Piece(b"", 16)] * batch.count).reply, "no batch is open")
    assert batch.get(Param.integer("pipeline-failures")).buffer[:4] == b"\xff" * 4
    batch.count = 2
    assert kind != "GCM" or not batch.get_tags().ok
    messages.finish(messages.begin(batch, direction), direction)


@each_direction
def test_the_final_fails_after_aad_that_came_too_late(any_evp, oracle, direction):
    messages = Messages(oracle, "GCM", [5, 50])
    batch = messages.start(any_evp, direction)
    batch.update(messages.inputs(direction)).check()
    assert_refused(batch.aad([b"", b"late"]).reply, "AAD must come before")
    if direction == DECRYPT:
        batch.set_tags(messages.tags).check()
    assert_refused(batch.final().reply, "AAD must come before")
    assert batch.failures() == [0, 1]


@each_mode
def test_the_parameters_of_one_message_are_refused(any_evp, oracle, kind):
    messages = Messages(oracle, kind, [5, 50])
    batch = messages.start(any_evp, DECRYPT)
    for name in ("iv", "updated-iv", "tag", "tlsivgen"):
        assert_refused(batch.get(Param.octets(name, bytes(16))), "set up for batches")
    for name, size in [("tag", 16), ("tlsaad", 13), ("tlsivfixed", 4), ("tlsivinv", 8)]:
        assert_refused(batch.set(Param.octets(name, bytes(size))), "set up for batches")
    assert_refused(batch.set(Param.integer("num", 1)), "set up for batches")
    messages.finish(batch, DECRYPT)


def test_data_units_and_batches_exclude_each_other(any_evp, oracle):
    messages = Messages(oracle, "CBC", [5, 50])
    batch = messages.start(any_evp, ENCRYPT)
    for param in (Param.integer("data-unit-size", 16), Param.octets("data-unit-ivs", bytes(16))):
        assert_refused(batch.set(param), "can't be in a batch")
    messages.finish(batch, ENCRYPT)

    batch = Batch(any_evp, messages.cipher, None)
    batch.set(Param.integer("data-unit-size", 16)).check()
    assert_refused(batch.init(messages.key, messages.ivs), "can't be in a batch")
    batch.set(Param.integer("data-unit-size", 0)).check()
    messages.finish(messages.begin(batch, ENCRYPT), ENCRYPT)


def test_a_batch_and_data_units_leave_each_other_no_ivs(new_evp, oracle):
    messages = Messages(oracle, "CBC", [5, 50])
    context = new_evp.start(messages.cipher.name, messages.key)
    context.set(Param.octets("data-unit-ivs", bytes(64))).check()
    batch = Batch(new_evp, messages.cipher, context)
    messages.finish(messages.begin(batch, ENCRYPT, with_cipher=False), ENCRYPT)
    context.init(None, None, ENCRYPT, Param.integer("data-unit-size", 16)).check()
    assert_refused(context.update(bytes(16)), "unused IVs")


@each_kind
@each_direction
def test_a_copy_goes_on_alone(new_evp, oracle, kind, direction):
    messages = Messages(oracle, kind, range(16, 16 + 32 * 23, 23))
    batch = messages.start(new_evp, direction)
    head = batch.update([text[:21] for text in messages.inputs(direction)]).check()
    twin = batch.copy()
    for each in (batch, twin):
        tail = each.update([text[21:] for text in messages.inputs(direction)]).check()
        messages.end(each, direction, head, tail)
        assert each.copy().failures() == []
        each.free()


@each_mode
def test_ordinary_calls_and_batches_take_turns(new_evp, oracle, kind):
    messages = Messages(oracle, kind, [40, 7])
    context = new_evp.start(messages.cipher.name, messages.key, messages.ivs[1])
    batch = Batch(new_evp, messages.cipher, context)
    for _ in range(2):
        context.update(b"abandoned").check()
        messages.begin(batch, ENCRYPT, with_key=False, with_cipher=False)
        for reply in (context.update(bytes(16)), context.final()):
            assert_refused(reply, "set up for batches")
        assert "set up for batches" in context.one_shot(bytes(16)).reasons[0]
        messages.finish(batch, ENCRYPT)
        assert_refused(context.update(bytes(16)), "set up for batches")

        messages.begin(batch, ENCRYPT, with_key=False)
        context.init(iv=messages.ivs[0]).check()
        for reply in (batch.update(messages.plain).reply, batch.final().reply):
            assert_refused(reply, "no batch is open")
        assert context.finish(messages.plain[0]) == messages.sealed[0]
        context.init(iv=messages.ivs[1]).check()


def test_only_these_modes_take_batches(new_evp):
    for cipher in ALL_CIPHERS:
        batch, keyed = new_batch(new_evp, cipher), cipher.keyed()
        assert batch.init(keyed.key, [keyed.iv]).ok == (cipher.mode in MODES), cipher
        batch.free()
