"""What every step of a course uses: its folders, its assignments and their results."""
