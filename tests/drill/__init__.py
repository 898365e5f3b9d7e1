"""The promise under faults and load. The stand-ins' own counts are the judge."""
