"""Specification → tasks → workers → stored rows."""
