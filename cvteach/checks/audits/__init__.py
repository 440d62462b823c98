"""Judges that several exercises share."""
