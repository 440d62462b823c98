"""Read an instructor's notebooks, and make the students' version of them."""
