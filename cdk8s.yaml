language: python
app: python3 -m apps.main
