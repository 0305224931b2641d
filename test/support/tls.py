"""TLS 1.2 records, as GCM's and CCM's controls take them."""

from support.ciphers import sample
from support.evp import Context, Control, Reply

FIXED_SIZE = 4
EXPLICIT_SIZE = 8


def tls_header(length: int) -> bytes:
    """A sequence number, a record type, a version and the length."""
    return sample(8) + b"\x17\x03\x03" + length.to_bytes(2, "big")


def announce_record(context: Context, length: int) -> Reply:
    header = tls_header(length)
    return context.control(Control.TLS1_AAD, len(header), header)
