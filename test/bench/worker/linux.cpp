/* The kernel module's XTS as a workload. A message is one sector. */
#include <cstdlib>
#include <utility>

#include "protocol.h"
#include "sector.h"
#include "workload.h"

namespace
{

class sectors : public workload
{
  public:
    explicit sectors(description described) : what(std::move(described))
    {
        if (cipher == nullptr)
            die("out of memory");
    }

    void run(size_t messages) override
    {
        while (messages-- > 0)
            sector_crypt(cipher.get(), what.encrypt, what.iv.data(), what.text, what.size);
    }

  private:
    description what;
    std::unique_ptr<sector_cipher, void (*)(void *)> cipher{
        sector_cipher_new(what.key.data(), what.key.size()), std::free};
};

} // namespace

std::unique_ptr<workload> new_linux_workload(const description &what)
{
    return std::make_unique<sectors>(what);
}
