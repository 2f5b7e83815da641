"""pkb over Streamable HTTP. `app.py` shows how the parts fit; `run.py` starts them."""
