"""The `.vel` files that `use std.NAME` reads."""
