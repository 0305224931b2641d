/* The process's environment variables. */
#ifndef LEA_ENVIRONMENT_H
#define LEA_ENVIRONMENT_H

/* As getenv, but always NULL in a set-uid program, whose environment belongs to someone else. */
const char *lea_trusted_getenv(const char *name);

#endif
