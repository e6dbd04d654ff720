"""A student who is upset or in danger: noticing it, replying, and alerting their tutors."""
