/*
 * Key wrap and SIV, which Crypto++ lacks, straight from SP 800-38F and RFC 5297. They take any
 * block cipher, so that the tests can first hold them to AES's published vectors.
 */
#ifndef LEA_TEST_ORACLE_KEYED_MODES_H
#define LEA_TEST_ORACLE_KEYED_MODES_H

#include <cstdint>
#include <vector>

#include <cryptopp/cmac.h>
#include <cryptopp/modes.h>

using octets = std::vector<uint8_t>;

template <typename Cipher> octets wrap(const octets &key, octets check, octets text, bool pads)
{
    const typename Cipher::Encryption cipher(key.data(), key.size());

    if (check.empty())
        check = pads ? octets{0xa6, 0x59, 0x59, 0xa6} : octets(8, 0xa6);
    for (int shift = 24; pads && shift >= 0; shift -= 8)
        check.push_back(static_cast<uint8_t>(text.size() >> shift));
    text.resize((text.size() + 7) / 8 * 8);
    text.insert(text.begin(), check.begin(), check.end());

    const size_t n = text.size() / 8 - 1;

    if (n == 1)
        cipher.ProcessBlock(text.data());
    for (uint64_t t = 1; n > 1 && t <= 6 * n; t++) {
        uint8_t block[16], *r = &text[8 * ((t - 1) % n + 1)];

        std::copy_n(text.data(), 8, block);
        std::copy_n(r, 8, block + 8);
        cipher.ProcessBlock(block);
        for (size_t i = 0; i < 8; i++)
            text[i] = block[i] ^ static_cast<uint8_t>(t >> (56 - 8 * i));
        std::copy_n(block + 8, 8, r);
    }
    return text;
}

inline octets doubled(octets block)
{
    const bool carry = block[0] >= 0x80;

    for (size_t i = 0; i < 16; i++)
        block[i] = static_cast<uint8_t>(block[i] << 1 | (i < 15 ? block[i + 1] >> 7 : 0));
    block[15] ^= carry ? 0x87 : 0;
    return block;
}

inline octets xor_end(octets text, const octets &block)
{
    CryptoPP::xorbuf(&text[text.size() - 16], block.data(), 16);
    return text;
}

/* The ciphertext, and then the tag. */
template <typename Cipher>
octets siv(const octets &key, const std::vector<octets> &aad, octets text)
{
    const size_t half = key.size() / 2;
    const auto cmac = [&](const octets &message) {
        octets mac(16);

        CryptoPP::CMAC<Cipher>(key.data(), half)
            .CalculateDigest(mac.data(), message.data(), message.size());
        return mac;
    };
    octets sum = cmac(octets(16));
    octets last = text;

    for (const octets &piece : aad)
        sum = xor_end(doubled(sum), cmac(piece));
    if (last.size() < 16) {
        last.push_back(0x80);
        last.resize(16);
        sum = doubled(sum);
    }

    const octets tag = cmac(xor_end(last, sum));
    octets counter = tag;

    counter[8] &= 0x7f;
    counter[12] &= 0x7f;
    typename CryptoPP::CTR_Mode<Cipher>::Encryption(&key[half], half, counter.data())
        .ProcessString(text.data(), text.size());
    text.insert(text.end(), tag.begin(), tag.end());
    return text;
}

#endif
