/*
 * Runs and times workloads for bench/workers.py. The requests, in the protocol of protocol.h:
 *
 *   add LIBRARY OFFSET NAME ENCRYPT REKEY UNIT AAD_SIZE KEY IV SIZE [LENGTH]...
 *                                                             replies with the workload's number
 *   once NUMBER TEXT                                          with one message's output and tag
 *   time NUMBER MESSAGES [NUMBER MESSAGES]...                 with the nanoseconds that each took
 */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>

#include "protocol.h"
#include "workload.h"

namespace
{

constexpr size_t page_size = 4096;
alignas(page_size) uint8_t arena[(1 << 20) + page_size];

struct entry {
    buffer text;
    std::unique_ptr<workload> work;
};

size_t read_size()
{
    return static_cast<size_t>(read_number());
}

bytes read_vector()
{
    const buffer word = read_bytes();

    return {word.data, word.data + word.size};
}

std::vector<size_t> read_sizes()
{
    std::vector<size_t> sizes;

    while (more_words())
        sizes.push_back(read_size());
    return sizes;
}

entry read_entry()
{
    const std::string library = read_word();
    const size_t offset = read_size();

    if (offset > page_size)
        die("the offset is too large");

    const description what{read_word(), read_size() != 0, read_size() != 0, read_size(),
                           read_size(), read_vector(),    read_vector(),    arena + offset,
                           read_size(), read_sizes()};
    const buffer text{what.text, what.size};

    if (what.size > sizeof arena - offset)
        die("the message is too long");
    if (library == "evp")
        return {text, new_evp_workload(what)};
    if (library == "cryptopp")
        return {text, new_cryptopp_workload(what)};
    if (library == "pipeline" || library == "each")
        return {text, new_batch_workload(what, library == "pipeline")};
    if (library == "value")
        return {text, new_value_workload(what)};
    if (library == "mac")
        return {text, new_mac_workload(what)};
    if (library == "linux")
        return {text, new_linux_workload(what)};
    if (library == "limit")
        return {text, new_limit_workload(what)};
    die("no such library");
}

void run_once(const entry &chosen)
{
    const buffer input = read_bytes();

    if (input.size != chosen.text.size)
        die("the text has the wrong length");
    std::copy_n(input.data, input.size, chosen.text.data);
    chosen.work->prepare();
    chosen.work->run(1);

    bytes tag = chosen.work->last_tag();

    write_bytes(chosen.text);
    write_bytes({tag.data(), tag.size()});
}

long long time_messages(workload &work, size_t messages)
{
    using clock = std::chrono::steady_clock;

    // The workload before this one took over the caches and the branch predictor.
    work.prepare();
    work.run(messages / 4 + 1);
    work.prepare();

    const clock::time_point start = clock::now();
    work.run(messages);
    return std::chrono::nanoseconds(clock::now() - start).count();
}

void answer(std::vector<entry> &entries)
{
    const std::string verb = read_word();

    if (verb == "add") {
        std::printf("%zu", entries.size());
        entries.push_back(read_entry());
    } else if (verb == "once") {
        run_once(entries.at(read_size()));
    } else if (verb == "time") {
        while (more_words()) {
            workload &work = *entries.at(read_size()).work;

            std::printf("%lld ", time_messages(work, read_size()));
        }
    } else {
        die("no such request");
    }
}

} // namespace

int main()
{
    try {
        std::vector<entry> entries;

        while (begin_request()) {
            answer(entries);
            end_request();
        }
    } catch (const std::exception &error) {
        die(error.what());
    }
    return 0;
}
