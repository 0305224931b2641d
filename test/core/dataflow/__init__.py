"""A proof, from the disassembly, that no branch or address depends on a secret."""
