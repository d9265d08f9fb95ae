#!/usr/bin/env bash
# Proves the .deb and the portable archive in a minimal Debian that has no Python: as an ordinary user with a Chinese
# home folder, no network, and the whole system read-only. Then it removes the package, and looks for what is left.
#
#   sudo bash packaging/check_deb.sh [SUITE]     needs debootstrap, xvfb and xdotool, and the network to make the root
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
if [ -z "${DISPLAY_IS_OURS:-}" ]; then # its own display and mounts, which end with it
    DISPLAY_IS_OURS=1 exec unshare --mount xvfb-run --auto-servernum --server-args='-ac -screen 0 1440x900x24' bash "$0" "$@"
fi
version=$("$project/dist/losslab/losslab" --version | cut -d' ' -f2)
root=$(mktemp -d)
home=/home/学生
trap 'umount --recursive --quiet "$root" || true; rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
inside() { chroot "$root" env DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 "$@"; }
must() { "$@" || { echo "Not so: $*" >&2 && exit 1; }; }
users_files() { find "$root$home" -type f -exec sha256sum {} + | sort; }

debootstrap --variant=minbase "${1:-bookworm}" "$root" > /dev/null
cp "$project/dist/losslab_${version}_"*.deb "$root/tmp/losslab.deb"
inside useradd --home-dir "$home" --create-home student
inside apt-get update -qq
inside apt-get install -y -qq --no-install-recommends /tmp/losslab.deb > /dev/null
must test -z "$(find "$root/usr/bin" -name 'python*')"
must test -z "$(find "$root/usr/share/fonts" -iname '*cjk*')"
mkdir "$root/opt/usb" "$root/tmp/.X11-unix"
tar --extract --file "$project/dist/losslab-$version-linux-"*.tar.xz --directory "$root/opt/usb"

mount --bind "$root" "$root"
for folder in "$home" /tmp; do mount --bind "$root$folder" "$root$folder"; done
for folder in /dev /tmp/.X11-unix; do mount --bind "$folder" "$root$folder"; done
mount -t proc proc "$root/proc"
mount -o remount,bind,ro "$root"
for app in losslab /opt/usb/losslab/losslab; do
    rm -rf "$root$home/.local"
    work=$home/作业-${#app}
    install -d -o 1000 -g 1000 "$root$work"
    as_student=(unshare --net chroot --userspec=student:student "$root" env -i -C "$work" HOME="$home" LANG=C.UTF-8)
    (cd "$root$work" && APP_HOME=$root$home/.local/share/LossLab bash "$project/packaging/check_app.sh" \
        "${as_student[@]}" DISPLAY="$DISPLAY" PATH=/usr/bin "$app")
done
mount -o remount,bind,rw "$root"

inside apt-get install -y -qq --no-install-recommends shared-mime-info desktop-file-utils > /dev/null
must inside desktop-file-validate /usr/share/applications/losslab.desktop
must test "$(grep -c x-losslab "$root/usr/share/mime/globs")" = 2
must test -z "$(grep 'json=.*losslab' "$root/usr/share/applications/mimeinfo.cache")"
before=$(users_files)
inside dpkg --install /tmp/losslab.deb > /dev/null # as an upgrade does
inside apt-get purge -y -qq losslab > /dev/null
must test -z "$(find "$root/usr" "$root/etc" -iname '*losslab*')"
must test "$before" = "$(users_files)"
must grep -rq '"steps": 1500' "$root$home"
echo "The .deb installs, works and leaves nothing behind but the user's files."
