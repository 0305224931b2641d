/*
 * Many messages, each with an IV, an update, a final and any tag: all in OpenSSL 3.5's pipeline
 * calls, or one at a time. They lie end to end in the text, each with room for its padding.
 */
#include <algorithm>
#include <array>
#include <dlfcn.h>

#include <openssl/core_names.h>

#include "libcrypto.h"
#include "workload.h"

namespace
{

constexpr size_t block_size = 16;

/* The headers may be 3.0's. */
template <typename function> function *look_up(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);

    if (address == nullptr)
        die("this libcrypto has no pipeline calls");
    return reinterpret_cast<function *>(address);
}

using init_call = int(EVP_CIPHER_CTX *, const EVP_CIPHER *, const uint8_t *, size_t, size_t,
                      uint8_t **, size_t);
using update_call = int(EVP_CIPHER_CTX *, uint8_t **, size_t *, const size_t *, uint8_t **,
                        const size_t *);
using final_call = int(EVP_CIPHER_CTX *, uint8_t **, size_t *, const size_t *);

class batch : public workload
{
  public:
    batch(const description &described, bool in_one_call) : what(described), pipelined(in_one_call)
    {
        EVP_CIPHER *cipher = fetch_cipher(what.name);
        const int mode = EVP_CIPHER_get_mode(cipher);
        const bool padded = mode == EVP_CIPH_CBC_MODE &&
                            std::any_of(what.lengths.begin(), what.lengths.end(),
                                        [](size_t length) { return length % block_size != 0; });
        unsigned padding = padded;
        const std::array<OSSL_PARAM, 2> params{
            OSSL_PARAM_construct_uint(OSSL_CIPHER_PARAM_PADDING, &padding), OSSL_PARAM_END};
        uint8_t *text = what.text;

        require(EVP_CipherInit_ex2(ctx.get(), cipher, what.key.data(), nullptr, what.encrypt,
                                   params.data()));
        EVP_CIPHER_free(cipher);
        tags.resize(mode == EVP_CIPH_GCM_MODE ? count * tag_size : 0);
        for (size_t i = 0; i < count; i++) {
            const size_t length = what.lengths[i];
            const size_t before_final = padded ? length - length % block_size : length;

            iv_of.push_back(&ivs[i * what.iv.size()]);
            if (!tags.empty())
                tag_of.push_back(&tags[i * tag_size]);
            start_of.push_back(text);
            end_of.push_back(text + before_final);
            room_at_end.push_back(padded ? block_size : 0);
            text += before_final + room_at_end[i];
        }
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            pipelined ? all_at_once() : one_at_a_time();
    }

    bytes last_tag() const override
    {
        return tags;
    }

  private:
    void all_at_once()
    {
        const size_t *lengths = what.lengths.data();
        void *buffers = tag_of.data();

        require(init(ctx.get(), nullptr, nullptr, 0, count, iv_of.data(), what.iv.size()));
        require(
            update(ctx.get(), start_of.data(), written.data(), lengths, start_of.data(), lengths));
        require(finish(ctx.get(), end_of.data(), written.data(), room_at_end.data()));
        if (!tags.empty()) {
            std::array<OSSL_PARAM, 2> params{
                OSSL_PARAM_construct_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, &buffers, tag_size),
                OSSL_PARAM_END};

            require(EVP_CIPHER_CTX_get_params(ctx.get(), params.data()));
        }
    }

    void one_at_a_time()
    {
        for (size_t i = 0; i < count; i++) {
            const int length = static_cast<int>(what.lengths[i]);
            int size = 0;

            require(EVP_CipherInit_ex2(ctx.get(), nullptr, nullptr, iv_of[i], -1, nullptr));
            require(EVP_CipherUpdate(ctx.get(), start_of[i], &size, start_of[i], length));
            require(EVP_CipherFinal_ex(ctx.get(), end_of[i], &size));
            if (!tags.empty())
                require(EVP_CIPHER_CTX_ctrl(ctx.get(), EVP_CTRL_AEAD_GET_TAG, tag_size,
                                            tag_of[i]) == 1);
        }
    }

    description what;
    bool pipelined;
    size_t count = what.lengths.size();
    bytes ivs = consecutive_ivs(what.iv, count);
    bytes tags;
    std::vector<uint8_t *> iv_of, tag_of, start_of, end_of;
    std::vector<size_t> room_at_end;
    std::vector<size_t> written = std::vector<size_t>(count);
    context_pointer ctx{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
    init_call *init = look_up<init_call>(what.encrypt ? "EVP_CipherPipelineEncryptInit"
                                                      : "EVP_CipherPipelineDecryptInit");
    update_call *update = look_up<update_call>("EVP_CipherPipelineUpdate");
    final_call *finish = look_up<final_call>("EVP_CipherPipelineFinal");
};

} // namespace

std::unique_ptr<workload> new_batch_workload(const description &what, bool pipelined)
{
    return std::make_unique<batch>(what, pipelined);
}
