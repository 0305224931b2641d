# The modes of operation: plain C over the kernels, with no OpenSSL and no allocation.
target_sources(lea_core PRIVATE backlog.c block_mode.c ccm.c cfb8.c ctr.c cts.c feedback.c gcm.c
                                xts.c xts_stream.c)
