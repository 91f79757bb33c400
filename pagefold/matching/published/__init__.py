"""Published methods with fixed rules: edit-distance matching, sorted neighbourhood and SCDE."""
