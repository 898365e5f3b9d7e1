"""The words of a text: templates, short links, sign-in codes, and putting them together."""
