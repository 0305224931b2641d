/*
 * Crypto++'s LEA, as an independent reference.
 *
 * A request is "MODE KEY IV AAD PLAINTEXT". The reply is the ciphertext in hex, without padding,
 * and in GCM with the 16-byte tag after it. The modes CBC-decrypt and XTS-decrypt go the other
 * way, on whole blocks.
 */
#include <exception>
#include <string>

#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/modes.h>
#include <cryptopp/xts.h>

#include "protocol.h"

namespace
{

using CryptoPP::LEA;

constexpr size_t tag_size = 16;

struct request {
    std::string mode = read_word();
    buffer key = read_bytes();
    buffer iv = read_bytes();
    buffer aad = read_bytes();
    buffer text = read_bytes();
};

buffer process(CryptoPP::StreamTransformation &cipher, buffer text)
{
    const buffer out = new_buffer(text.size, 0);

    cipher.ProcessData(out.data, text.data, text.size);
    return out;
}

buffer encrypt_xts(const request &r)
{
    CryptoPP::XTS_Mode<LEA>::Encryption cipher(r.key.data, r.key.size, r.iv.data);
    const buffer out = new_buffer(r.text.size, 0);

    // ProcessLastBlock, which steals, overruns its buffers when given more than it needs.
    const size_t partial = out.size % LEA::BLOCKSIZE;
    const size_t tail = partial > 0 ? LEA::BLOCKSIZE + partial : 0;
    if (out.size < LEA::BLOCKSIZE)
        die("XTS needs a block");
    const size_t head = out.size - tail;

    if (head > 0)
        cipher.ProcessData(out.data, r.text.data, head);
    if (tail > 0)
        cipher.ProcessLastBlock(out.data + head, tail, r.text.data + head, tail);
    return out;
}

buffer encrypt_gcm(const request &r)
{
    CryptoPP::GCM<LEA>::Encryption cipher;
    const buffer out = new_buffer(r.text.size + tag_size, 0);

    cipher.SetKeyWithIV(r.key.data, r.key.size, r.iv.data, r.iv.size);
    cipher.EncryptAndAuthenticate(out.data, out.data + r.text.size, tag_size, r.iv.data,
                                  static_cast<int>(r.iv.size), r.aad.data, r.aad.size, r.text.data,
                                  r.text.size);
    return out;
}

buffer encrypt(const request &r)
{
    if (r.mode == "ECB") {
        CryptoPP::ECB_Mode<LEA>::Encryption cipher(r.key.data, r.key.size);
        return process(cipher, r.text);
    }
    if (r.mode == "CBC") {
        CryptoPP::CBC_Mode<LEA>::Encryption cipher(r.key.data, r.key.size, r.iv.data);
        return process(cipher, r.text);
    }
    if (r.mode == "CBC-decrypt") {
        CryptoPP::CBC_Mode<LEA>::Decryption cipher(r.key.data, r.key.size, r.iv.data);
        return process(cipher, r.text);
    }
    if (r.mode == "XTS-decrypt") {
        CryptoPP::XTS_Mode<LEA>::Decryption cipher(r.key.data, r.key.size, r.iv.data);
        return process(cipher, r.text);
    }
    if (r.mode == "CTR") {
        CryptoPP::CTR_Mode<LEA>::Encryption cipher(r.key.data, r.key.size, r.iv.data);
        return process(cipher, r.text);
    }
    if (r.mode == "XTS")
        return encrypt_xts(r);
    if (r.mode == "GCM")
        return encrypt_gcm(r);
    die("no such mode");
}

} // namespace

int main()
{
    try {
        while (begin_request()) {
            write_bytes(encrypt(request{}));
            end_request();
        }
    } catch (const std::exception &error) {
        die(error.what());
    }
    return 0;
}
