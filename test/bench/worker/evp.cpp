/* Any cipher of the LEA provider or the default one, called as an application calls it. */
#include <array>

#include <openssl/core_names.h>

#include "libcrypto.h"
#include "workload.h"

namespace
{

class context
{
  public:
    context(const description &described, bool encrypt) : what(described)
    {
        EVP_CIPHER *cipher = fetch_cipher(what.name);
        unsigned padding = 0;
        size_t iv_size = what.iv.size();

        require(ctx != nullptr);
        require(static_cast<size_t>(EVP_CIPHER_get_key_length(cipher)) == what.key.size());
        require(static_cast<size_t>(EVP_CIPHER_get_iv_length(cipher)) == what.iv.size());
        require(EVP_CipherInit_ex2(ctx.get(), cipher, nullptr, nullptr, encrypt, nullptr));
        if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_CCM_MODE) {
            set(OSSL_PARAM_construct_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, &iv_size));
            set(OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, nullptr, tag_size));
        }
        require(EVP_CipherInit_ex2(ctx.get(), nullptr, what.key.data(), nullptr, -1, nullptr));
        if (EVP_CIPHER_get_block_size(cipher) > 1)
            set(OSSL_PARAM_construct_uint(OSSL_CIPHER_PARAM_PADDING, &padding));
        if (what.unit > 0)
            set(OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, &what.unit));
        if (what.unit > 0 && EVP_CIPHER_get_mode(cipher) == EVP_CIPH_CBC_MODE)
            unit_ivs = consecutive_ivs(what.iv, what.size / what.unit);
        is_siv = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_SIV_MODE;
        growth = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_WRAP_MODE ? 8 : 0;
        EVP_CIPHER_free(cipher);
    }

    bool authenticates() const
    {
        const EVP_CIPHER *cipher = EVP_CIPHER_CTX_get0_cipher(ctx.get());

        return (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    }

    void process()
    {
        begin();
        update();
    }

    void seal(bytes &tag)
    {
        process();
        finish();
        require(EVP_CIPHER_CTX_ctrl(ctx.get(), EVP_CTRL_AEAD_GET_TAG, tag_size, tag.data()) == 1);
    }

    void open(bytes &tag)
    {
        begin();
        require(EVP_CIPHER_CTX_ctrl(ctx.get(), EVP_CTRL_AEAD_SET_TAG, tag_size, tag.data()) == 1);
        update();
        finish();
    }

    /* What a wrapped key has beyond the text's length. */
    bytes overflow() const
    {
        return {what.text + what.size, what.text + what.size + growth};
    }

  private:
    void set(const OSSL_PARAM &param)
    {
        const std::array<OSSL_PARAM, 2> params{param, OSSL_PARAM_construct_end()};

        require(EVP_CIPHER_CTX_set_params(ctx.get(), params.data()));
    }

    void begin()
    {
        const uint8_t *key = what.rekey ? what.key.data() : nullptr;
        const uint8_t *iv = what.iv.empty() ? nullptr : what.iv.data();

        if (!unit_ivs.empty())
            set(OSSL_PARAM_construct_octet_string(LEA_CIPHER_PARAM_DATA_UNIT_IVS, unit_ivs.data(),
                                                  unit_ivs.size()));
        else if (key != nullptr || iv != nullptr || is_siv)
            require(EVP_CipherInit_ex2(ctx.get(), nullptr, key, iv, -1, nullptr));
    }

    void update()
    {
        const int size = static_cast<int>(what.size);
        int written = 0;

        require(EVP_CipherUpdate(ctx.get(), what.text, &written, what.text, size));
        require(written == size + growth);
    }

    void finish()
    {
        int written = 0;

        require(EVP_CipherFinal_ex(ctx.get(), what.text + what.size, &written));
    }

    description what;
    bool is_siv; /* which has no IV, but needs an init for each message */
    int growth;
    bytes unit_ivs; /* for CBC on data units */
    context_pointer ctx{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

class plain : public workload
{
  public:
    explicit plain(context &&keyed) : cipher(std::move(keyed))
    {
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            cipher.process();
    }

    bytes last_tag() const override
    {
        return cipher.overflow();
    }

  private:
    context cipher;
};

class sealing : public workload
{
  public:
    explicit sealing(context &&keyed) : cipher(std::move(keyed))
    {
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            cipher.seal(tag);
    }

    bytes last_tag() const override
    {
        return tag;
    }

  private:
    context cipher;
    bytes tag = bytes(tag_size);
};

/*
 * Every message must be authentic, or the time would be that of an error. These ciphers XOR the
 * text with a key stream, so in place it alternates between two values, and two tags suffice.
 */
class opening : public workload
{
  public:
    opening(context &&keyed, const description &what) : cipher(std::move(keyed)), sender(what, true)
    {
    }

    void prepare() override
    {
        sender.seal(tag);
        sender.seal(next_tag);
    }

    void run(size_t messages) override
    {
        while (messages-- > 0) {
            tag.swap(next_tag);
            cipher.open(tag);
        }
    }

    bytes last_tag() const override
    {
        return tag;
    }

  private:
    context cipher;
    context sender;
    bytes tag = bytes(tag_size);
    bytes next_tag = bytes(tag_size);
};

} // namespace

std::unique_ptr<workload> new_evp_workload(const description &what)
{
    context cipher(what, what.encrypt);

    if (!cipher.authenticates())
        return std::make_unique<plain>(std::move(cipher));
    if (what.encrypt)
        return std::make_unique<sealing>(std::move(cipher));
    return std::make_unique<opening>(std::move(cipher), what);
}
