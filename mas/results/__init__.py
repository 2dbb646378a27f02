"""From blocks' counts to tables, and those tables' folder."""
