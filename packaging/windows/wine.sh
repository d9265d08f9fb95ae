#!/usr/bin/env bash
# Runs LossLab's Windows build under Wine 10, as a user with a Chinese name and no network. Wine is not Windows.
# It needs root, debootstrap, micromamba, pip, git, iproute2 and xvfb. All that it makes stays in FOLDER.
#
#   wine.sh FOLDER setup             Debian 13 with Wine, conda's Python for Windows, and the wheels
#   wine.sh FOLDER copy              this clone's files, as Git for Windows would check them out
#   wine.sh FOLDER python ARGUMENTS  Windows' Python, in that copy: run.py, run.py test, run.py build
#   wine.sh FOLDER run PROGRAM ...   any Windows program
#   wine.sh FOLDER check             installs what was built, uses it, upgrades it and removes it
#   wine.sh FOLDER with COMMAND ...  a Linux command on Wine's display, which may call this script many times
#
# CODE_PAGE is 1252 (English) or 936 (Chinese). SCALE=1.25 is a display at 125%. MIRROR is a Debian mirror.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,12s/^# \?//p' "$0" >&2 && exit 2; }
script=$(realpath "$0")
project=$(realpath "$(dirname "$script")/../..")
folder=$(realpath --canonicalize-missing "$1")
root=$folder/root
drive=$root/prefix/drive_c
user=学生
clone=$drive/users/$user/losslab
locale=$([ "${CODE_PAGE:-1252}" = 936 ] && echo zh_CN || echo en_US).UTF-8

must() { "$@" || { echo "Not so: $*" >&2 && exit 1; }; }

# Wine lacks parts of the C runtime and of colour management, so it is told to take ours. Its debugger hangs on a fault.
inside() {
    local here=${PWD#"$root"}
    [ "$here" != "$PWD" ] || here=/
    chroot "$root" env -i -C "$here" PATH=/usr/bin:/usr/sbin HOME=/root USER=$user LANG="$locale" DISPLAY="${DISPLAY:-}" \
        WINEPREFIX=/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b;mscms=n' \
        WINEPATH='C:\tools' WINEQT_SCALE_FACTOR="${SCALE:-1}" PIP_NO_INDEX=1 PIP_FIND_LINKS='C:\wheels' "$@"
}

download() {
    mkdir -p "$folder"
    debootstrap --variant=minbase trixie "$root" ${MIRROR:+"$MIRROR"}
    chroot "$root" apt-get install -y --no-install-recommends wine wine64 fonts-wine fonts-dejavu-core libfreetype6 \
        libfontconfig1 libxext6 libxrender1 libxrandr2 libxi6 libxcursor1 binutils-mingw-w64-x86-64 nsis locales
    CONDA_PKGS_DIRS=$folder/conda micromamba create -y -p "$folder/python" --platform win-64 -c conda-forge python=3.12 icu
    # pip reads markers for the system that it runs on, so what only Windows needs is named.
    python3 -m pip download --dest "$folder/wheels" --platform win_amd64 --python-version 3.12 --only-binary :all: \
        --constraint "$project/constraints.txt" "${project}[test,freeze]" colorama pefile pywin32-ctypes tzdata
}

make_prefix() {
    for name in en_US zh_CN; do chroot "$root" localedef -i $name -f UTF-8 $name.UTF-8; done
    inside wineboot --init
    rm -rf "$folder/python/lib" # made for Linux, and Windows would take it for Lib
    sed -i "s|\"$folder/conda|\"C:/conda|" "$folder"/python/conda-meta/*.json # the build takes licences from there
    mv "$folder"/{python,conda,wheels} "$drive"
    stand_ins
}

# What Windows has and Wine lacks. None of this goes into the product.
stand_ins() {
    local tools=x86_64-w64-mingw32 icu name
    mkdir -p "$drive/tools" && cd "$drive/tools"
    icu=$(basename "$drive"/python/Library/bin/icuuc[0-9]*.dll .dll)
    cp "$drive"/python/Library/bin/icu{uc,dt}[0-9]*.dll ../windows/system32
    { # Windows' ICU has no version in its names
        echo EXPORTS
        inside $tools-objdump -p "../windows/system32/$icu.dll" | grep -oiP "\bucnv_\w+(?=_${icu#icuuc}$)" | sort -u |
            sed "s/.*/& = $icu.&_${icu#icuuc}/"
    } > icuuc.def
    echo EXPORTS > mscms.def
    for name in GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile OpenColorProfileW; do
        echo "$name = zero" >> mscms.def
    done
    printf '.globl zero\nzero: xor %%eax, %%eax\nret\n' | inside $tools-as -o zero.o
    for name in icuuc mscms; do inside $tools-ld --shared -e 0 -o ../windows/system32/$name.dll zero.o $name.def; done
    cp "$project/packaging/windows/makensis.py" .
    printf '@C:\\python\\python.exe C:\\tools\\makensis.py %%*\r\n' > makensis.cmd
}

copy() {
    mkdir -p "$clone"
    git -C "$project" ls-files -z --cached --others --exclude-standard | tar -C "$project" --null -T - -c | tar -C "$clone" -x
    find "$clone/src" -type l | while read -r link; do
        target=$(readlink "$link") && rm "$link" && printf %s "$target" > "$link"
    done
}

check() {
    local setup=("$clone"/dist/*-setup.exe) local_data=$drive/users/$user/AppData/Local work before
    local app=$local_data/Programs/LossLab key='HKCU\Software\Classes\.losslab'
    users_files() { find "$local_data/LossLab" "$work" -type f -exec sha256sum {} + | sort; }
    links() { find "$drive/users" -name LossLab.lnk; }
    rm -rf "$local_data/LossLab"
    work=$(mktemp -d "$drive/users/$user/作业-XXXX") && cd "$work"
    inside wine "${setup[0]#"$root"}" /S
    must inside wine reg query "$key" > /dev/null
    must test -n "$(links)"
    cp "$drive/python/ucrtbase.dll" "$app"
    APP_HOME=$local_data/LossLab bash "$project/packaging/check_app.sh" \
        bash "$script" "$folder" run "${app#"$root"}/losslab-cli.exe"
    rm "$app/ucrtbase.dll"
    before=$(users_files)
    inside wine "${setup[0]#"$root"}" /S # as an upgrade does
    must test -f "$app/losslab.exe"
    inside wine "${app#"$root"}/uninstall.exe" /S
    for _ in $(seq 120); do # the uninstaller goes on in a copy of itself, and removes this key last
        inside wine reg query 'HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\LossLab' > /dev/null || break
        sleep 1
    done
    must test ! -e "$app"
    must test -z "$(links)$(inside wine reg query "$key" | grep -a LossLab.Scene)"
    must test "$before" = "$(users_files)"
    echo "Under Wine, the installer installs, works and leaves nothing behind but the user's files."
}

case $2 in
    setup) download; exec bash "$script" "$folder" prefix ;;
    copy) copy; exit ;;
esac
if [ -z "${WINE_STAGE:-}" ]; then # its own mounts, network and display, which end with it
    WINE_STAGE=mount exec unshare --mount --net xvfb-run --auto-servernum --server-args='-ac -screen 0 1920x1080x24' bash "$script" "$@"
elif [ "$WINE_STAGE" = mount ]; then
    export WINE_STAGE=ready
    ip link set lo up # for the tests' own download server
    mkdir -p "$root/tmp/.X11-unix"
    for shared in /dev /proc /sys /tmp/.X11-unix; do mount --rbind $shared "$root$shared"; done
    trap 'inside wineserver -k || true' EXIT # only this prefix's programs
fi
case $2 in
    prefix) make_prefix ;;
    python) cd "$clone" && inside wine 'C:\python\python.exe' "${@:3}" ;;
    run) inside wine "${@:3}" ;;
    check) check ;;
    with) "${@:3}" ;;
    *) echo "There is no command $2." >&2 && exit 2 ;;
esac
