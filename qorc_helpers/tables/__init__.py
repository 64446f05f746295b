"""Series as files and in time: reading, saving, calendars."""
