# shellcheck shell=sh
# What happens in the initramfs before a volume is unlocked, whichever program unlocks it.
# For a healthy volume, these functions only read its header, and load lea.ko if it is in LEA.

lea_folder=/usr/libexec/lea-cryptsetup

lea_say() {
    for lea_line; do
        # The console, because systemd would keep stderr for the journal.
        printf 'lea: %s\n' "$lea_line" >>/dev/console
        if command -v plymouth >/dev/null && plymouth --ping; then
            plymouth display-message --text="lea: $lea_line"
        fi
    done
}

# lea_inspect NAME DEVICE HEADER: chooses the volume for the functions below. HEADER may be empty.
lea_inspect() {
    lea_name=$1 lea_device=$2 lea_header=$3
    lea_state=$("$lea_folder/lea-volume-state" "${lea_header:-$lea_device}" </dev/null)
}

lea_needs_repair() {
    [ "${lea_state% *}" = last-step ] || [ "${lea_state% *}" = converted ]
}

# Without this, the only sign of a module that doesn't load is a passphrase that seems wrong.
lea_load_module() {
    # initramfs-tools sets MODPROBE_OPTIONS to keep modprobe quiet.
    lea_error=$(LC_ALL=C MODPROBE_OPTIONS='' modprobe lea 2>&1) && return
    lea_say "$lea_name can't be unlocked, even with the right passphrase."
    case $lea_error in
    *'Key was rejected'* | *'Required key not available'*)
        lea_say "The kernel rejected the LEA module's signature: its key is not enrolled." \
            "Boot an older kernel, or turn Secure Boot off for one boot. Then enrol DKMS's key" \
            "with \`mokutil --import\`."
        ;;
    *'not found'*)
        lea_say "This initramfs has no LEA module. Boot another kernel, and run lea-boot-check."
        ;;
    *) lea_say "The LEA module failed to load: $lea_error" ;;
    esac
    lea_say "See \"Rescue\" in the manual's kernel-module.md."
}

# Says what the user must know before the prompt.
lea_announce() {
    [ "${lea_state#* }" != lea ] || lea_load_module
    if lea_needs_repair; then
        lea_say "the conversion of $lea_name was interrupted at its end, and will be finished now." \
            "You may be asked for the passphrase twice."
    elif [ "${lea_state% *}" = converting ]; then
        lea_say "the conversion of $lea_name is unfinished. After the boot, run" \
            "\`lea-cryptsetup reencrypt --resume-only $lea_device\`, and never stock cryptsetup."
    fi
}

# lea_repair [OPTION...]: repairs the header, with the key that the options or stdin give.
# Succeeds if the volume may now be unlocked.
lea_repair() {
    lea_status=0
    # lea-cryptsetup saves the old header in its working folder. /run outlives the initramfs.
    (
        umask 077
        mkdir -p /run/cryptsetup /run/lea-cryptsetup && cd /run/lea-cryptsetup &&
            PATH=$lea_folder/stock:$PATH exec "$lea_folder/lea-cryptsetup" repair --batch-mode \
                ${lea_header:+"--header=$lea_header"} "$@" -- "$lea_device"
    ) >>/dev/console 2>&1 || lea_status=$?
    case $lea_status:${lea_state% *} in
    0:*) lea_say "$lea_name is repaired. Its old header is in /run/lea-cryptsetup until you reboot." ;;
    2:*) return 1 ;; # a wrong key
    # Unlocking changes nothing in this state, so a repair that can't run needn't stop the boot.
    *:converted) lea_say "$lea_name was not repaired. The next boot will try again." ;;
    *)
        lea_say "$lea_name stays locked: unlocking it without the repair could damage its data."
        return 1
        ;;
    esac
}
