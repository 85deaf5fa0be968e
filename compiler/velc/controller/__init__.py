"""The plan as data, the rules that make it well formed, and the format of certificate.json."""
