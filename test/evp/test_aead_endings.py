"""Every way to end an AEAD's decryption, after every short history: no forgery is accepted."""

import itertools
from dataclasses import replace

import pytest

from support.ciphers import TAG_SIZE, Cipher
from support.evp import DECRYPT, ENCRYPT, NO_OUTPUT, Evp, assert_refused

AAD = b"head"
ENDINGS = {
    "final": lambda context: context.final(),
    "EVP_Cipher(out, NULL, 0)": lambda context: context.one_shot(None),
    "EVP_Cipher(NULL, NULL, 0)": lambda context: context.one_shot(None, NO_OUTPUT),
}
# In CCM it is the update that checks the tag, and an empty text may have no address.
CCM_ENDINGS = ENDINGS | {
    "update(out, in, 0)": lambda context: context.update(b""),
    "update(out, NULL, 0)": lambda context: context.update(None),
    "EVP_Cipher(out, in, 0)": lambda context: context.one_shot(b""),
}
AFTER_AAD = CCM_ENDINGS | {"update(NULL, NULL, 0)": lambda context: context.announce(0)}


def before_the_end(evp, keyed, tag):
    context = keyed.start(evp, ENCRYPT if tag is None else DECRYPT)
    if tag is not None:
        context.set_tag(tag).check()
    if keyed.cipher.mode == "CCM" and keyed.aad:
        context.announce(0).check()
        context.aad(keyed.aad).check()
    return context


@pytest.mark.parametrize(
    ("mode", "aad", "endings"),
    [
        ("GCM", b"", ENDINGS),
        ("GCM", AAD, ENDINGS),
        ("CCM", b"", CCM_ENDINGS),
        ("CCM", AAD, AFTER_AAD),
        ("SIV", b"", AFTER_AAD),
        ("SIV", AAD, AFTER_AAD),
    ],
)
def test_an_empty_message_can_be_ended_in_every_way(evp, oracle, mode, aad, endings):
    keyed = replace(Cipher(mode).keyed(), aad=aad)
    tag = oracle.expect(keyed, b"")
    for name, end in endings.items():
        with before_the_end(evp, keyed, tag) as context:
            assert end(context).ok, name
        with before_the_end(evp, keyed, bytes(TAG_SIZE)) as context:
            assert_refused(end(context), "tag mismatch")
        with before_the_end(evp, keyed, None) as context:
            end(context).check()
            if name == "update(out, NULL, 0)":  # as with AES, that isn't yet an encryption's end
                context.final().check()
            assert context.get_tag().check() == tag, name


def test_evp_cipher_can_announce_an_empty_text_to_encrypt(evp, oracle):
    keyed = replace(Cipher("CCM").keyed(), aad=AAD)
    context = keyed.start(evp)
    context.one_shot(None, NO_OUTPUT).check()
    context.one_shot(AAD, NO_OUTPUT).check()
    context.one_shot(None, NO_OUTPUT).check()
    assert context.get_tag().check() == oracle.expect(keyed, b"")


@pytest.mark.parametrize("mode", ["GCM", "CCM", "SIV"])
@pytest.mark.parametrize("opened_before", [False, True], ids=["new", "reused"])
def test_no_history_ends_well_without_a_right_tag(native, mode, opened_before):
    keyed = Cipher(mode).keyed()
    steps = {
        "key": lambda context: context.init(keyed.key),
        "iv": lambda context: context.init(iv=keyed.iv),
        "iv length": lambda context: context.set_iv_length(11),
        "wrong tag": lambda context: context.set_tag(bytes(TAG_SIZE)),
        "length": lambda context: context.announce(0),
        "aad": lambda context: context.aad(AAD),
        "text": lambda context: context.update(b"text"),
        "final": lambda context: context.final(),
    }
    endings = ENDINGS if mode == "GCM" else CCM_ENDINGS
    with Evp(native) as evp:
        start = before_the_end(evp, keyed, keyed.encrypt(evp, b"") if opened_before else None)
        if opened_before:
            start.final().check()
            if mode == "SIV":
                start.init().check()
            steps["wrong tag"](start).check()
        else:
            start.init(direction=DECRYPT).check()
        for length in range(4):
            for history in itertools.product(steps, repeat=length):
                with start.copy() as context:
                    for step in history:
                        steps[step](context)
                    for name, end in endings.items():
                        with context.copy() as twin:
                            assert not end(twin).ok, (history, name)
