"""Small poker games with answers in closed form."""
