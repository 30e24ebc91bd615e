language: python
app: python3 app.py
