"""Mark by hand: a page on the loopback address, and a spreadsheet for other machines."""
