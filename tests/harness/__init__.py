"""What tests/run.py needs to set up and run its stages."""
