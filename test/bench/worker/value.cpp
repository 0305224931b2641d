/*
 * One value, as a database encrypts it: an init with an IV, any AAD, an update, a final and any
 * tag. CBC is padded unless the value is whole blocks.
 */
#include <algorithm>

#include "libcrypto.h"
#include "workload.h"

namespace
{

constexpr size_t block_size = 16;

class value : public workload
{
  public:
    explicit value(const description &described) : what(described)
    {
        EVP_CIPHER *cipher = fetch_cipher(what.name);
        const int mode = EVP_CIPHER_get_mode(cipher);

        tag.resize(mode == EVP_CIPH_GCM_MODE ? tag_size : 0);
        for (EVP_CIPHER_CTX *ctx : {sender.get(), receiver.get()}) {
            const int encrypts = ctx == sender.get() ? 1 : 0;

            require(EVP_CipherInit_ex2(ctx, cipher, what.key.data(), nullptr, encrypts, nullptr));
            if (mode == EVP_CIPH_CBC_MODE && what.size % block_size == 0)
                require(EVP_CIPHER_CTX_set_padding(ctx, 0));
        }
        EVP_CIPHER_free(cipher);
    }

    /* Encryption then works in place. Decryption can't, because its input must stay valid. */
    void prepare() override
    {
        std::copy_n(what.text, what.size, sealed.begin());
        if (!what.encrypt) {
            seal();
            std::fill_n(what.text, what.size, 0);
        }
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            what.encrypt ? seal() : open();
    }

    /* The text ends up as it began, so the ciphertext is given here too. */
    bytes last_tag() const override
    {
        bytes both(sealed.begin(), sealed.begin() + sealed_size);

        both.insert(both.end(), tag.begin(), tag.end());
        return both;
    }

  private:
    void seal()
    {
        require(EVP_CipherInit_ex2(sender.get(), nullptr, nullptr, what.iv.data(), -1, nullptr));
        sealed_size = crypt(sender.get(), sealed.data(), static_cast<int>(what.size));
        if (!tag.empty())
            require(EVP_CIPHER_CTX_ctrl(sender.get(), EVP_CTRL_AEAD_GET_TAG, tag_size,
                                        tag.data()) == 1);
    }

    void open()
    {
        require(EVP_CipherInit_ex2(receiver.get(), nullptr, nullptr, what.iv.data(), -1, nullptr));
        if (!tag.empty())
            require(EVP_CIPHER_CTX_ctrl(receiver.get(), EVP_CTRL_AEAD_SET_TAG, tag_size,
                                        tag.data()) == 1);
        crypt(receiver.get(), what.text, sealed_size);
    }

    /* Returns the size of the output. */
    int crypt(EVP_CIPHER_CTX *ctx, uint8_t *out, int size)
    {
        int first = 0;
        int last = 0;

        if (!aad.empty())
            require(
                EVP_CipherUpdate(ctx, nullptr, &first, aad.data(), static_cast<int>(aad.size())));
        require(EVP_CipherUpdate(ctx, out, &first, sealed.data(), size));
        require(EVP_CipherFinal_ex(ctx, out + first, &last));
        return first + last;
    }

    description what;
    bytes aad = bytes(what.aad_size);
    bytes sealed = bytes(what.size + block_size);
    int sealed_size = 0;
    bytes tag;
    context_pointer sender{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
    context_pointer receiver{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

} // namespace

std::unique_ptr<workload> new_value_workload(const description &what)
{
    return std::make_unique<value>(what);
}
