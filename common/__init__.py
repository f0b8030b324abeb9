"""The Django helpers that every app uses."""
