"""Drivers for the channels that notifications reach by themselves: Slack, WhatsApp and others."""
