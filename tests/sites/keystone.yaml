cloud: {notifications: true}
charts:
  keystone:
    conf:
      token: {expiration: 86400}
    fernet_rotate: {schedule: "0 */6 * * *"}
    smoke_test: {}
    domains:
      - name: partners
      - name: corp
        ldap:
          url: ldaps://ldap.example.org
          suffix: dc=example,dc=org
          user: cn=keystone,dc=example,dc=org
          password: {secret: ldap-bind}
          ca: {secret: ldap-ca, key: ca.crt}
        conf:
          ldap: {user_name_attribute: uid}
