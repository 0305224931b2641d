# The modes of operation: plain C over the kernels, with no OpenSSL and no allocation.
target_sources(lea_core PRIVATE backlog.c block_mode.c ctr.c cts.c gcm.c xts.c xts_stream.c)
