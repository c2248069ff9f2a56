"""What travels over the wire, as marshmallow schemas."""
