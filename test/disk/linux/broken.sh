#!/bin/sh
# Runs in the guest. The sound module comes last, to show that the others failed for being broken.
for module in /broken/*; do
    if insmod "$module" 2>/dev/null; then
        echo "${module##*/} gives $(sed -n 's/^driver *: xts-lea-//p' /proc/crypto)"
        rmmod lea
    elif ! grep -qw lea /proc/crypto; then
        echo "${module##*/} gives nothing"
    fi
done
modprobe lea
grep -q xts-lea-avx2 /proc/crypto
echo "version $(cat /sys/module/lea/version)"
