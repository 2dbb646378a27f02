"""Tables: `layout` decides what the rows are, and each layout has one reader."""
