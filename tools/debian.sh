#!/bin/sh
# Install the Debian packages of the live tests, and start none of their services.
set -eu

packages="bubblewrap iproute2 nftables procps gcc libc6-dev openssl
openssh-server slapd libldap-dev libsasl2-dev
mariadb-server rabbitmq-server memcached age
openvswitch-switch ovn-central ovn-host libvirt-daemon libvirt-clients qemu-system-x86 iputils-ping tini
ceph-mon ceph-mgr ceph-osd ceph-common radosgw qemu-utils
chromium chromium-driver curl media-types ipmitool ipxe nginx tftpd-hpa"

missing=""
for package in $packages; do
    status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
    [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ]; then
    echo "The live tests need root, to install$missing and to make network namespaces." >&2
    exit 1
fi

# A package asks this script whether to start its service, and 101 means no.
policy=/usr/sbin/policy-rc.d
if [ -e "$policy" ]; then
    mv "$policy" "$policy.saved"
    trap 'mv "$policy.saved" "$policy"' EXIT
else
    trap 'rm "$policy"' EXIT
fi
trap 'exit 1' INT TERM
printf '#!/bin/sh\nexit 101\n' > "$policy"
chmod +x "$policy"

apt-get update -qq
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
