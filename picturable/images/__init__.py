"""Decoding pictures, and computing features from their pixels."""
