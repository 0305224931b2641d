#!/bin/bash
# The module goes in even if no volume needs it yet, because the root may be converted later.
# shellcheck disable=SC2154 # dracut sets the variables

# The check is here because dracut stops if this function fails, and goes on if check() does.
installkernel() {
    # kmod adds either /lib/modules or /usr/lib/modules to this, depending on how it was built.
    local basedir=${srcmods%/lib/modules/*}
    modinfo --basedir "$basedir/" -k "$kernel" lea &>/dev/null || basedir=${basedir%/usr}

    /usr/libexec/lea-boot-check --crypttab "$dracutsysrootdir/etc/crypttab" \
        --basedir "$basedir/" --kernel "$kernel" || return
    # With hostonly, dracut would take the module only if it were loaded now.
    hostonly='' instmods lea || true
}
