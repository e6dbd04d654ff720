"""Who is who: classes, members, linked accounts, credentials and daily usage."""
