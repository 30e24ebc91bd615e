charts:
  horizon:
    server: {service: {node_port: 31000}}
    settings:
      SITE_BRANDING: it's "ok"
      EMAIL_HOST_PASSWORD: {secret: mail}
      HORIZON_CONFIG: {help_url: "https://help.example.org/"}
