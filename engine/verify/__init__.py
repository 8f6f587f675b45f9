"""Verification after RiMEA, IMO and NIST, and validation against measured crowds."""
