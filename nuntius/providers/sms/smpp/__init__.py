"""SMPP 3.4, as a transceiver. `smpp34` encodes the PDUs, and the session's rules are ours."""
