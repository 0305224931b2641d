/* The limit loops as workloads. A "message" is one pass of a loop: 24 rounds. */
#include <map>

#include "protocol.h"
#include "workload.h"

using limit_loop = void(size_t passes);

#ifdef LEA_ARCH_X86_64
extern "C" limit_loop limit_avx512, limit_avx2, limit_sse2, limit_chain;
#endif

namespace
{

class limit : public workload
{
  public:
    explicit limit(limit_loop *chosen) : loop(chosen)
    {
    }

    void run(size_t messages) override
    {
        if (messages > 0)
            loop(messages);
    }

  private:
    limit_loop *loop;
};

} // namespace

std::unique_ptr<workload> new_limit_workload(const description &what)
{
    const std::map<std::string, limit_loop *> loops{
#ifdef LEA_ARCH_X86_64
        {"avx512", limit_avx512},
        {"avx2", limit_avx2},
        {"sse2", limit_sse2},
        {"chain", limit_chain},
#endif
    };
    const auto found = loops.find(what.name);

    if (found == loops.end())
        die("no such limit loop");
    return std::make_unique<limit>(found->second);
}
