"""Decoding pictures, and what is computed from their pixels."""
