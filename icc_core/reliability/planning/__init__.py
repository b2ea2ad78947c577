"""How many subjects a reliability study needs."""
