#!/bin/sh
# Runs in the guest. Nothing here loads lea.ko by name: each request must bring it in.

compare() {
    modprobe lea_compare "ours=$1" "theirs=$2" seed=1 cases=1000
    rmmod lea_compare
}

modprobe lea_reference
for mode in ecb cbc ctr xts; do
    compare "$mode(lea)" "$mode(reference)"
    rmmod lea
done
compare "cts(cbc(lea))" "cts(cbc(reference))"
rmmod lea
# The template reaches the plain cipher, whose own interface isn't open to modules.
modprobe crypto-lea
compare "ecb(lea-scalar)" "ecb(reference)"
# That instance must not displace the module's own ECB.
modprobe lea_compare "ours=ecb(lea)" "theirs=ecb(reference)" cases=0
rmmod lea_compare lea
cat /sys/devices/system/cpu/vulnerabilities/retbleed
