#!/bin/sh
# Runs RabbitMQ, which reads the admin from a file of definitions at each start. So the Secret decides the
# password whatever the volume remembers, and there is no guest.
set -eu
volume=/var/lib/rabbitmq

stop() {
    echo "error: $1" >&2
    exit 1
}

[ -n "$ADMIN_PASSWORD" ] || stop "$ADMIN_ORIGIN is empty"
case $ADMIN_USER in
'') stop "the admin's name is empty" ;;
*:*) stop "the admin's name holds the character ':', which HTTP authentication cannot take" ;;
*[[:cntrl:]]*) stop "the admin's name holds a line break or another control character" ;;
esac

bytes() { tr a-f A-F | basenc --base16 --decode; }
salt=$(head -c 4 /dev/urandom | basenc --base16)
digest=$({ echo "$salt" | bytes; printf %s "$ADMIN_PASSWORD"; } | sha256sum | cut -c -64)
hash=$(printf %s "$salt$digest" | bytes | base64)
name=$(printf %s "$ADMIN_USER" | sed 's/["\\]/\\&/g')
cat >/tmp/admin.json <<JSON
{
  "users": [{"name": "$name", "tags": ["administrator"], "password_hash": "$hash",
             "hashing_algorithm": "rabbit_password_hashing_sha256"}],
  "vhosts": [{"name": "/"}],
  "permissions": [{"user": "$name", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"}]
}
JSON
unset ADMIN_PASSWORD

# RabbitMQ never recovers from a database that is half created. Until it listens, no client has used it.
if [ -e $volume/first-start ] && [ -d $volume/mnesia ]; then
    mv $volume/mnesia "$(mktemp -d $volume/interrupted.XXXXXX)"
fi
if [ ! -d $volume/mnesia ]; then
    touch $volume/first-start
    sync -f $volume
    {
        until grep -Eqs ":$(printf %04X "$AMQP_PORT") 0+:0000 0A" /proc/net/tcp /proc/net/tcp6; do sleep 0.2; done
        rm $volume/first-start
        sync -f $volume
    } &
fi
exec rabbitmq-server
