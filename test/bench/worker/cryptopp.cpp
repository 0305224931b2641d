/* Crypto++'s LEA, through its own interface. A workload's name ends in the mode. */
#include <cryptopp/ccm.h>
#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/modes.h>
#include <cryptopp/xts.h>

#include "protocol.h"
#include "workload.h"

namespace
{

using CryptoPP::LEA;

template <typename Cipher> class plain : public workload
{
  public:
    explicit plain(const description &described) : what(described)
    {
        if (what.iv.empty())
            cipher.SetKey(what.key.data(), what.key.size());
        else
            cipher.SetKeyWithIV(what.key.data(), what.key.size(), what.iv.data(), what.iv.size());
    }

    void run(size_t messages) override
    {
        while (messages-- > 0) {
            if (!what.iv.empty())
                cipher.Resynchronize(what.iv.data(), static_cast<int>(what.iv.size()));
            cipher.ProcessData(what.text, what.text, what.size);
        }
    }

  private:
    description what;
    Cipher cipher;
};

template <typename Cipher> class sealing : public workload
{
  public:
    explicit sealing(const description &described) : what(described)
    {
        cipher.SetKeyWithIV(what.key.data(), what.key.size(), what.iv.data(), what.iv.size());
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            cipher.EncryptAndAuthenticate(what.text, tag.data(), tag.size(), what.iv.data(),
                                          static_cast<int>(what.iv.size()), nullptr, 0, what.text,
                                          what.size);
    }

    bytes last_tag() const override
    {
        return tag;
    }

  private:
    description what;
    Cipher cipher;
    bytes tag = bytes(tag_size);
};

template <typename Mode> std::unique_ptr<workload> either_way(const description &what)
{
    if (what.encrypt)
        return std::make_unique<plain<typename Mode::Encryption>>(what);
    return std::make_unique<plain<typename Mode::Decryption>>(what);
}

} // namespace

std::unique_ptr<workload> new_cryptopp_workload(const description &what)
{
    const std::string mode = what.name.substr(what.name.rfind('-') + 1);

    if (mode == "ECB")
        return either_way<CryptoPP::ECB_Mode<LEA>>(what);
    if (mode == "CBC")
        return either_way<CryptoPP::CBC_Mode<LEA>>(what);
    if (mode == "CTR")
        return either_way<CryptoPP::CTR_Mode<LEA>>(what);
    if (mode == "CFB")
        return either_way<CryptoPP::CFB_Mode<LEA>>(what);
    if (mode == "OFB")
        return either_way<CryptoPP::OFB_Mode<LEA>>(what);
    if (mode == "XTS")
        return either_way<CryptoPP::XTS_Mode<LEA>>(what);
    if (mode == "GCM" && what.encrypt)
        return std::make_unique<sealing<CryptoPP::GCM<LEA>::Encryption>>(what);
    if (mode == "CCM" && what.encrypt)
        return std::make_unique<sealing<CryptoPP::CCM<LEA>::Encryption>>(what);
    die("no such mode");
}
