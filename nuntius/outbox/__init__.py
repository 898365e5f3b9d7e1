"""The one way out: work is a row, written with its record and drained by a lane's dispatcher."""
