"""What each turn did, for the console and for OpenTelemetry."""
