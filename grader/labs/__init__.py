"""The labs and cases: run them, record their frames, and write what the site shows of them."""
