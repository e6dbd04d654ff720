"""The SQL connection and its upkeep: commits, backups and leases."""
