/* On the include path of core/ alone. OpenSSL's headers all lead to one of these. */
#error "core/ must not use OpenSSL"
