/* LEA-CMAC, or the default provider's CMAC over the cipher that the workload names. */
#include <array>

#include <openssl/core_names.h>

#include "libcrypto.h"
#include "workload.h"

namespace
{

class authenticating : public workload
{
  public:
    explicit authenticating(const description &described) : what(described)
    {
        const bool is_ours = what.name == LEA_CMAC_NAME;
        const std::array<OSSL_PARAM, 2> cipher{
            OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_CIPHER, what.name.data(), 0),
            OSSL_PARAM_construct_end()};

        load_providers();

        EVP_MAC *mac = EVP_MAC_fetch(nullptr, is_ours ? LEA_CMAC_NAME : "CMAC", nullptr);

        require(mac != nullptr);
        ctx.reset(EVP_MAC_CTX_new(mac));
        EVP_MAC_free(mac);
        require(EVP_MAC_init(ctx.get(), what.key.data(), what.key.size(),
                             is_ours ? nullptr : cipher.data()));
    }

    void run(size_t messages) override
    {
        size_t written = 0;

        while (messages-- > 0) {
            require(EVP_MAC_init(ctx.get(), nullptr, 0, nullptr));
            require(EVP_MAC_update(ctx.get(), what.text, what.size));
            require(EVP_MAC_final(ctx.get(), tag.data(), &written, tag.size()));
        }
    }

    bytes last_tag() const override
    {
        return tag;
    }

  private:
    description what;
    std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX *)> ctx{nullptr, EVP_MAC_CTX_free};
    bytes tag = bytes(tag_size);
};

} // namespace

std::unique_ptr<workload> new_mac_workload(const description &what)
{
    return std::make_unique<authenticating>(what);
}
