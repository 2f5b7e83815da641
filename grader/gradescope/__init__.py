"""What runs on Gradescope: its two scripts, and the module that they call."""
