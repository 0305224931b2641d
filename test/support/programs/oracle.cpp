/*
 * Crypto++'s LEA, as an independent reference.
 *
 * A request is "MODE KEY IV AAD PLAINTEXT". The reply is the ciphertext in hex, without padding,
 * and in GCM and CCM with the tag after it. That has 16 bytes, unless the mode is "CCM-4" or the
 * like. The modes CBC-decrypt and XTS-decrypt go the other way, on whole blocks. SIV, WRAP and
 * WRAP-PAD may follow "AES-", and SIV takes further pieces of AAD after the plaintext.
 */
#include <exception>
#include <string>

#include <cryptopp/aes.h>
#include <cryptopp/ccm.h>
#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/modes.h>
#include <cryptopp/xts.h>

#include "oracle_keyed_modes.h"
#include "protocol.h"

namespace
{

using CryptoPP::LEA;

constexpr int full_tag_size = 16;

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

template <typename Mode> buffer encrypt_aead(const request &r, int tag_size)
{
    const CryptoPP::ConstByteArrayParameter iv(r.iv.data, r.iv.size, false);
    auto parameters = CryptoPP::MakeParameters(CryptoPP::Name::IV(), iv, false);
    typename Mode::Encryption cipher;

    parameters(CryptoPP::Name::DigestSize(), tag_size);
    cipher.SetKey(r.key.data, r.key.size, parameters);

    const buffer out = new_buffer(r.text.size + cipher.TagSize(), 0);

    cipher.EncryptAndAuthenticate(out.data, out.data + r.text.size, cipher.TagSize(), r.iv.data,
                                  static_cast<int>(r.iv.size), r.aad.data, r.aad.size, r.text.data,
                                  r.text.size);
    return out;
}

template <typename Cipher, typename... Options> buffer from_iv(const request &r, Options... options)
{
    Cipher cipher(r.key.data, r.key.size, r.iv.data, options...);

    return process(cipher, r.text);
}

octets copy_of(buffer bytes)
{
    return {bytes.data, bytes.data + bytes.size};
}

template <typename Cipher> buffer encrypt_keyed_mode(const request &r, const std::string &mode)
{
    std::vector<octets> aad(r.aad.size != 0 ? 1 : 0, copy_of(r.aad));

    while (more_words())
        aad.push_back(copy_of(read_bytes()));

    const octets result = mode == "SIV" ? siv<Cipher>(copy_of(r.key), aad, copy_of(r.text))
                                        : wrap<Cipher>(copy_of(r.key), copy_of(r.iv),
                                                       copy_of(r.text), mode != "WRAP");
    const buffer out = new_buffer(result.size(), 0);

    std::copy(result.begin(), result.end(), out.data);
    return out;
}

buffer encrypt(const request &r)
{
    if (r.mode.rfind("AES-", 0) == 0)
        return encrypt_keyed_mode<CryptoPP::AES>(r, r.mode.substr(4));
    if (r.mode == "SIV" || r.mode == "WRAP" || r.mode == "WRAP-PAD")
        return encrypt_keyed_mode<LEA>(r, r.mode);
    if (r.mode == "ECB") {
        CryptoPP::ECB_Mode<LEA>::Encryption cipher(r.key.data, r.key.size);
        return process(cipher, r.text);
    }
    if (r.mode == "CBC")
        return from_iv<CryptoPP::CBC_Mode<LEA>::Encryption>(r);
    if (r.mode == "CBC-decrypt")
        return from_iv<CryptoPP::CBC_Mode<LEA>::Decryption>(r);
    if (r.mode == "CTR")
        return from_iv<CryptoPP::CTR_Mode<LEA>::Encryption>(r);
    if (r.mode == "CFB")
        return from_iv<CryptoPP::CFB_Mode<LEA>::Encryption>(r);
    if (r.mode == "CFB8")
        return from_iv<CryptoPP::CFB_Mode<LEA>::Encryption>(r, 1);
    if (r.mode == "OFB")
        return from_iv<CryptoPP::OFB_Mode<LEA>::Encryption>(r);
    if (r.mode == "XTS")
        return encrypt_xts(r);
    if (r.mode == "XTS-decrypt")
        return from_iv<CryptoPP::XTS_Mode<LEA>::Decryption>(r);
    if (r.mode == "GCM" || r.mode == "GCM-STREAM")
        return encrypt_aead<CryptoPP::GCM<LEA>>(r, full_tag_size);
    if (r.mode == "CCM")
        return encrypt_aead<CryptoPP::CCM<LEA>>(r, full_tag_size);
    if (r.mode.rfind("CCM-", 0) == 0)
        return encrypt_aead<CryptoPP::CCM<LEA>>(r, std::stoi(r.mode.substr(4)));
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
