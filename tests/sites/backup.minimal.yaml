charts:
  mariadb: {}
  backup:
    recipients: [age1ryq9c42vwpzmtxl4s5h45242q80nvrw9c59wjcfh0z6f2lrgjg3sryax7k]
