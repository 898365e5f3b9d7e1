"""Appointments, the events that their changes raise, and the reminders before them."""
