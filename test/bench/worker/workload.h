/* Something to time, and the libraries that supply it. */
#ifndef LEA_BENCH_WORKLOAD_H
#define LEA_BENCH_WORKLOAD_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

using bytes = std::vector<uint8_t>;

constexpr size_t tag_size = 16;

/* The fields of Workload in bench/workload.py, which explains them. */
struct description {
    std::string name;
    bool encrypt;
    bool rekey;
    size_t unit;
    size_t aad_size;
    bytes key;
    bytes iv;
    uint8_t *text; /* shared with the other workloads */
    size_t size;
    std::vector<size_t> lengths;
};

/* `first` and those after it, as little-endian numbers. */
inline bytes consecutive_ivs(bytes first, size_t count)
{
    bytes ivs;

    while (count-- > 0) {
        ivs.insert(ivs.end(), first.begin(), first.end());
        for (uint8_t &byte : first)
            if (++byte != 0)
                break;
    }
    return ivs;
}

struct workload {
    virtual ~workload() = default;

    /* Comes before each `run`, untimed, because others have changed the text since the last. */
    virtual void prepare()
    {
    }

    /* Processes the text in place, as that many messages. A failure ends the program. */
    virtual void run(size_t messages) = 0;

    /* The tag that the last message gave or was verified by. Empty if the cipher has none. */
    virtual bytes last_tag() const
    {
        return {};
    }
};

std::unique_ptr<workload> new_evp_workload(const description &what);
std::unique_ptr<workload> new_cryptopp_workload(const description &what);
std::unique_ptr<workload> new_batch_workload(const description &what, bool pipelined);
std::unique_ptr<workload> new_value_workload(const description &what);
std::unique_ptr<workload> new_mac_workload(const description &what);
std::unique_ptr<workload> new_linux_workload(const description &what);
std::unique_ptr<workload> new_limit_workload(const description &what);

#endif
