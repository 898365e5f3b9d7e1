"""Buying credit: packs, gateways, payments and receipts. Money is whole subunits throughout."""
