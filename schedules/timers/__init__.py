"""What falls due: reminders, daily pushes and Homeroom's own follow-ups."""
