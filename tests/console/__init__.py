"""The console, driven in headless Chromium."""
